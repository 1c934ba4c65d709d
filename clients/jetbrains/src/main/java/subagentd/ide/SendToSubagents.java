package subagentd.ide;

import com.intellij.openapi.actionSystem.AnAction;
import com.intellij.openapi.actionSystem.AnActionEvent;
import com.intellij.openapi.actionSystem.CommonDataKeys;
import com.intellij.openapi.editor.Editor;
import com.intellij.openapi.editor.SelectionModel;
import com.intellij.openapi.project.DumbAware;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.vfs.VirtualFile;
import com.intellij.openapi.wm.ToolWindow;
import com.intellij.openapi.wm.ToolWindowManager;
import subagentd.chat.Attachment;
import subagentd.panel.ChatPanel;

/** Attaches the selection, or else the file, to the next prompt. */
public final class SendToSubagents extends AnAction implements DumbAware {
  @Override
  public void actionPerformed(AnActionEvent event) {
    Project project = event.getProject();
    VirtualFile file = event.getData(CommonDataKeys.VIRTUAL_FILE);
    if (project == null || file == null) {
      return;
    }
    Attachment attachment = attachmentOf(file, event.getData(CommonDataKeys.EDITOR));
    ToolWindow window = ToolWindowManager.getInstance(project).getToolWindow(ToolWindowSetup.ID);
    window.activate(() -> ((ChatPanel) window.getContentManager().getContent(0).getComponent()).attach(attachment));
  }

  private static Attachment attachmentOf(VirtualFile file, Editor editor) {
    if (editor == null || !editor.getSelectionModel().hasSelection()) {
      return Attachment.file(file.getPath());
    }
    SelectionModel selection = editor.getSelectionModel();
    int firstLine = editor.getDocument().getLineNumber(selection.getSelectionStart()) + 1;
    return Attachment.selection(file.getPath(), firstLine, selection.getSelectedText());
  }
}
