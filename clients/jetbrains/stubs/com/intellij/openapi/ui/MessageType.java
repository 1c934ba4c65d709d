package com.intellij.openapi.ui;

public final class MessageType {
  public static final MessageType INFO = null;
}
