package com.intellij.ui.content;

import com.intellij.openapi.Disposable;
import javax.swing.JComponent;

public interface Content {
  JComponent getComponent();

  void setPreferredFocusableComponent(JComponent component);

  void setDisposer(Disposable disposer);
}
