<idea-plugin>
  <id>subagentd.client</id>
  <name>subagentd</name>
  <vendor>subagentd</vendor>
  <description><![CDATA[
    Chat with coding agents that hand work to subagents, which run side by side in the local subagentd daemon.
    Watch them in a live tree, answer their approvals, and stop, review or undo each one alone.
    It needs the <code>subagentd</code> program, which runs on Linux.
  ]]></description>
  <idea-version since-build="233"/>

  <depends>com.intellij.modules.platform</depends>

  <extensions defaultExtensionNs="com.intellij">
    <toolWindow id="Subagents" anchor="right" icon="/icons/subagents.svg"
                factoryClass="subagentd.ide.ToolWindowSetup"/>
  </extensions>

  <actions>
    <action id="subagentd.SendToSubagents" class="subagentd.ide.SendToSubagents" icon="/icons/subagents.svg"
            text="Send to Subagents" description="Attach the selection, or else the file, to the next prompt">
      <add-to-group group-id="EditorPopupMenu" anchor="last"/>
      <add-to-group group-id="ProjectViewPopupMenu" anchor="last"/>
    </action>
  </actions>
</idea-plugin>
