package com.intellij.diff;

import com.intellij.diff.requests.DiffRequest;
import com.intellij.openapi.project.Project;

public abstract class DiffManager {
  public static native DiffManager getInstance();

  public abstract void showDiff(Project project, DiffRequest request);
}
