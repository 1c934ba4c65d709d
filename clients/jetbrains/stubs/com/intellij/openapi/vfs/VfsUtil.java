package com.intellij.openapi.vfs;

import java.io.File;

public abstract class VfsUtil {
  public static native VirtualFile findFileByIoFile(File file, boolean refresh);

  public static native void markDirtyAndRefresh(boolean async, boolean deep, boolean children, VirtualFile... files);
}
