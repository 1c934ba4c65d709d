package com.intellij.ide;

import java.net.URI;

public abstract class BrowserUtil {
  public static native void browse(URI page);
}
