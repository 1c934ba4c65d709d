package subagentd.ide;

import com.intellij.diff.DiffContentFactory;
import com.intellij.diff.DiffManager;
import com.intellij.diff.requests.SimpleDiffRequest;
import com.intellij.ide.BrowserUtil;
import com.intellij.ide.util.PropertiesComponent;
import com.intellij.openapi.application.ApplicationManager;
import com.intellij.openapi.fileEditor.FileDocumentManager;
import com.intellij.openapi.fileEditor.OpenFileDescriptor;
import com.intellij.openapi.fileTypes.FileType;
import com.intellij.openapi.fileTypes.FileTypeRegistry;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.ui.MessageType;
import com.intellij.openapi.vfs.VfsUtil;
import com.intellij.openapi.vfs.VirtualFile;
import com.intellij.openapi.vfs.VirtualFileManager;
import com.intellij.openapi.wm.ToolWindowManager;
import com.intellij.util.EnvironmentUtil;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import subagentd.chat.Ide;

/** Each method is a call or two of the platform, and decides nothing. */
record ProjectIde(Project project) implements Ide {
  @Override
  public Path workspace() {
    return Path.of(project.getBasePath());
  }

  @Override
  public Map<String, String> environment() {
    return EnvironmentUtil.getEnvironmentMap();
  }

  @Override
  public String setting(String name) {
    return PropertiesComponent.getInstance().getValue(name);
  }

  @Override
  public void setSetting(String name, String value) {
    PropertiesComponent.getInstance().setValue(name, value);
  }

  @Override
  public Set<String> unsavedFiles() {
    FileDocumentManager documents = FileDocumentManager.getInstance();
    return Arrays.stream(documents.getUnsavedDocuments()).map(documents::getFile)
        .filter(file -> file != null && file.isInLocalFileSystem()).map(VirtualFile::getPath)
        .collect(Collectors.toSet());
  }

  @Override
  public void saveAll(Runnable then) {
    later(() -> {
      try {
        FileDocumentManager.getInstance().saveAllDocuments();
      } finally {
        then.run();
      }
    });
  }

  @Override
  public void reload(Set<Path> files) {
    inBackground(() -> {
      VfsUtil.markDirtyAndRefresh(true, false, false,
          files.stream().map(ProjectIde::find).filter(Objects::nonNull).toArray(VirtualFile[]::new));
      VirtualFileManager.getInstance().asyncRefresh(null);
    });
  }

  @Override
  public void open(Path path) {
    inBackground(() -> {
      VirtualFile file = find(path);
      if (file != null) {
        later(() -> new OpenFileDescriptor(project, file).navigate(true));
      }
    });
  }

  @Override
  public void browse(URI page) {
    BrowserUtil.browse(page);
  }

  @Override
  public void showDiff(String title, Path file, String before, String after) {
    later(() -> {
      FileType type = FileTypeRegistry.getInstance().getFileTypeByFileName(file.getFileName().toString());
      DiffContentFactory contents = DiffContentFactory.getInstance();
      DiffManager.getInstance().showDiff(project, new SimpleDiffRequest(
          title, contents.create(project, before, type), contents.create(project, after, type), "Before", "After"));
    });
  }

  @Override
  public void callAttention(String text) {
    later(() -> ToolWindowManager.getInstance(project).notifyByBalloon(ToolWindowSetup.ID, MessageType.INFO, text));
  }

  /** Swing's own events hold none of the platform's locks, and may come while a dialog is open. */
  private void later(Runnable job) {
    ApplicationManager.getApplication().invokeLater(job, project.getDisposed());
  }

  private static VirtualFile find(Path path) {
    return VfsUtil.findFileByIoFile(path.toFile(), true);
  }

  private static void inBackground(Runnable job) {
    ApplicationManager.getApplication().executeOnPooledThread(job);
  }
}
