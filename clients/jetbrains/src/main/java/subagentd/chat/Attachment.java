package subagentd.chat;

import java.nio.file.Path;
import subagentd.rpc.Json;

/** What goes with a prompt. With null for {@code text} it is a whole file, which the agent reads if it needs to. */
public record Attachment(String path, String text) {
  public static Attachment file(String path) {
    return new Attachment(path, null);
  }

  /** Lines count from 1. A selection that ends with a line break does not touch the line after it. */
  public static Attachment selection(String path, int firstLine, String text) {
    long lastLine = firstLine + Math.max(0, text.lines().count() - 1);
    return new Attachment(path + ":" + firstLine + (lastLine > firstLine ? "-" + lastLine : ""), text);
  }

  public String label() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  Json toJson(Path workspace) {
    String inside = workspace + "/";
    return Json.of("path", path.startsWith(inside) ? path.substring(inside.length()) : path, "text", text);
  }
}
