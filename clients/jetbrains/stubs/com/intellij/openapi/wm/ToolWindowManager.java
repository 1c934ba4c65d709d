package com.intellij.openapi.wm;

import com.intellij.openapi.project.Project;
import com.intellij.openapi.ui.MessageType;

public abstract class ToolWindowManager {
  public static native ToolWindowManager getInstance(Project project);

  public abstract ToolWindow getToolWindow(String id);

  public abstract void notifyByBalloon(String id, MessageType type, String html);
}
