<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Dependencies point one way, and only the glue knows the IDE: that is what lets the tests run the rest. -->
<import-control pkg="subagentd">
  <allow pkg="java"/>
  <subpackage name="ide">
    <allow pkg="com.intellij"/>
    <allow pkg="subagentd.(panel|chat)" regex="true"/>
  </subpackage>
  <subpackage name="panel">
    <allow pkg="javax.swing"/>
    <allow pkg="subagentd.(panel|text|chat|model|rpc)" regex="true"/>
  </subpackage>
  <subpackage name="text">
    <allow pkg="javax.swing"/>
    <allow pkg="org.commonmark"/>
    <allow pkg="subagentd.text"/>
  </subpackage>
  <subpackage name="chat">
    <allow class="javax.swing.Timer"/>
    <allow pkg="subagentd.(chat|model|rpc)" regex="true"/>
  </subpackage>
  <subpackage name="model">
    <allow class="subagentd.rpc.Json"/>
    <allow pkg="subagentd.model"/>
  </subpackage>
  <subpackage name="rpc">
    <allow class="javax.swing.Timer"/>
    <allow pkg="com.google.gson"/>
  </subpackage>
</import-control>
