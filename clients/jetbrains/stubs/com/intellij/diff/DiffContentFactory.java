package com.intellij.diff;

import com.intellij.diff.contents.DocumentContent;
import com.intellij.openapi.fileTypes.FileType;
import com.intellij.openapi.project.Project;

public abstract class DiffContentFactory {
  public static native DiffContentFactory getInstance();

  public abstract DocumentContent create(Project project, String text, FileType type);
}
