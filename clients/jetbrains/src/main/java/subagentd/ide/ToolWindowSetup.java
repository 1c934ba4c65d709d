package subagentd.ide;

import com.intellij.openapi.project.DumbAware;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.wm.ToolWindow;
import com.intellij.openapi.wm.ToolWindowFactory;
import com.intellij.ui.content.Content;
import com.intellij.ui.content.ContentManager;
import subagentd.panel.ChatPanel;

/** Puts the panel in the tool window, the first time that it is opened. */
public final class ToolWindowSetup implements ToolWindowFactory, DumbAware {
  /** As in plugin.xml. */
  static final String ID = "Subagents";

  @Override
  public void createToolWindowContent(Project project, ToolWindow window) {
    var panel = new ChatPanel(new ProjectIde(project));
    ContentManager contents = window.getContentManager();
    Content content = contents.getFactory().createContent(panel, "", false);
    content.setPreferredFocusableComponent(panel.prompt());
    content.setDisposer(panel::close);
    contents.addContent(content);
  }
}
