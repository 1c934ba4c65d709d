package driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.formdev.flatlaf.FlatDarculaLaf;
import com.formdev.flatlaf.FlatIntelliJLaf;
import com.formdev.flatlaf.FlatLaf;
import com.google.gson.Gson;
import java.awt.EventQueue;
import java.awt.Robot;
import java.awt.Toolkit;
import java.awt.datatransfer.StringSelection;
import java.awt.event.KeyEvent;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import javax.imageio.ImageIO;
import javax.swing.JComponent;
import javax.swing.JFrame;
import javax.swing.JPanel;
import javax.swing.UIManager;
import subagentd.chat.Attachment;
import subagentd.panel.ChatPanel;

/** Shows the real panel in a window, and works it by orders on standard input: a line of JSON each, and one back. */
public final class Driver {
  private static final int WIDTH = 460;
  private static final int HEIGHT = 860;

  private record Order(String verb, String part, String text, boolean flag, int number, List<String> texts,
      Map<String, String> variables) { }

  private final List<String> faults = new CopyOnWriteArrayList<>();
  private final Watch watch;
  private final Robot robot = new Robot();
  private final JFrame frame;
  private final Screen screen;
  private RecordingIde ide;
  private ChatPanel panel;

  private Driver(long patienceSeconds) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> faults.add(traceOf(fault)));
    watch = new Watch(patienceSeconds);
    Toolkit.getDefaultToolkit().getSystemEventQueue().push(watch);
    frame = watch.until(() -> {
      UIManager.setLookAndFeel(new FlatIntelliJLaf());
      var made = new JFrame();
      made.setUndecorated(true);
      made.setSize(WIDTH, HEIGHT);
      made.setVisible(true);
      return made;
    });
    screen = new Screen(frame);
  }

  public static void main(String[] arguments) throws Exception {
    var driver = new Driver(Long.parseLong(arguments[0]));
    var gson = new Gson();
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        output.println(gson.toJson(Map.of("result", driver.obey(gson.fromJson(line, Order.class)))));
      } catch (ExecutionException failure) {
        String shown = driver.watch.until(() -> driver.screen.read(""));
        output.println(gson.toJson(Map.of("error", failure.getCause() + "\n" + driver.faults + "\n" + shown)));
      }
    }
    System.exit(0);
  }

  private static String traceOf(Throwable fault) {
    var trace = new StringWriter();
    fault.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  private Object obey(Order order) throws Exception {
    return switch (order.verb()) {
      case "see" -> watch.until(() -> {
        String text = screen.isComplete() ? screen.read(order.part()) : null;
        return text != null && text.contains(order.text()) == order.flag() ? text : null;
      });
      case "click" -> watch.until(() -> screen.click(order.part(), order.text(), order.number())) != null;
      case "focused" -> watch.until(() -> screen.find(order.part()).hasFocus() ? true : null);
      case "keys" -> press(order.texts());
      case "asked" -> watch.until(() -> takeCall(order.text()));
      case "photograph" -> photograph(new File(order.text()));
      default -> watch.until(() -> act(order));
    };
  }

  private Object act(Order order) throws Exception {
    switch (order.verb()) {
      case "project" -> ide = new RecordingIde(Path.of(order.text()), order.variables());
      case "settings" -> ide.settings.putAll(order.variables());
      case "open" -> open();
      case "close" -> close();
      case "show" -> panel.setVisible(order.flag());
      case "resize" -> frame.setSize(order.number(), HEIGHT);
      case "theme" -> {
        UIManager.setLookAndFeel(order.flag() ? new FlatDarculaLaf() : new FlatIntelliJLaf());
        FlatLaf.updateUI();
      }
      case "copy" -> frame.getToolkit().getSystemClipboard().setContents(new StringSelection(order.text()), null);
      case "select" -> panel.attach(Attachment.selection(order.part(), order.number(), order.text()));
      case "unsaved" -> ide.unsaved = Set.copyOf(order.texts());
      case "html" -> {
        return screen.countHtml();
      }
      case "atEnd" -> {
        var part = (JComponent) screen.find(order.part());
        return part.getVisibleRect().getMaxY() >= part.getPreferredSize().height == order.flag() ? true : null;
      }
      case "durations" -> {
        return takeAll(watch.durations);
      }
      case "faults" -> {
        return takeAll(faults);
      }
      default -> throw new IllegalArgumentException(order.verb());
    }
    return true;
  }

  private void open() {
    panel = new ChatPanel(ide);
    frame.setContentPane(panel);
    frame.setSize(WIDTH, HEIGHT);
    frame.validate();
    panel.prompt().requestFocus();
  }

  private void close() {
    panel.close();
    frame.setContentPane(new JPanel());
  }

  private List<String> takeCall(String name) {
    List<String> call = ide.calls.stream().filter(each -> each.get(0).equals(name)).findFirst().orElse(null);
    ide.calls.removeIf(each -> each.equals(call));
    return call;
  }

  private static <T> List<T> takeAll(List<T> list) {
    var taken = new ArrayList<>(list);
    list.clear();
    return taken;
  }

  /** Through the X server. Each chord is the names of {@link KeyEvent}'s keys, joined by plus signs. */
  private boolean press(List<String> chords) throws Exception {
    for (String chord : chords) {
      var keys = new ArrayList<Integer>();
      for (String name : chord.split("\\+")) {
        keys.add(KeyEvent.class.getField("VK_" + name).getInt(null));
      }
      int released = watch.until(() -> watch.keysReleased) + keys.size();
      keys.forEach(robot::keyPress);
      for (int index = keys.size() - 1; index >= 0; index--) {
        robot.keyRelease(keys.get(index));
      }
      watch.until(() -> watch.keysReleased >= released ? true : null);
    }
    return true;
  }

  private boolean photograph(File file) throws Exception {
    watch.until(() -> screen.isComplete() ? true : null);
    EventQueue.invokeAndWait(() -> {
      frame.validate();
      frame.getRootPane().paintImmediately(frame.getRootPane().getBounds());
      frame.getToolkit().sync();
    });
    return ImageIO.write(robot.createScreenCapture(frame.getBounds()), "png", file);
  }
}
