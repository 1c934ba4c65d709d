package driver;

import java.awt.Component;
import java.awt.Container;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.event.MouseEvent;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.accessibility.AccessibleContext;
import javax.swing.AbstractButton;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JScrollBar;
import javax.swing.JTree;
import javax.swing.SwingUtilities;
import javax.swing.plaf.basic.BasicHTML;
import javax.swing.text.BadLocationException;
import javax.swing.text.JTextComponent;
import subagentd.text.LinesPane;

/** Reads the window as a screen reader would, and clicks in it. Parts go by their accessible names. */
final class Screen {
  private final Window window;

  Screen(Window window) {
    this.window = window;
  }

  /** An empty name is the whole window. A part that is not showing has no text. */
  String read(String name) {
    return parts(name).map(Screen::textOf).filter(text -> !text.isEmpty()).collect(Collectors.joining("\n"));
  }

  /** How many components Swing has made a page of. */
  long countHtml() {
    return parts("")
        .filter(part -> part instanceof JComponent it && it.getClientProperty(BasicHTML.propertyKey) != null).count();
  }

  /** Whether no text is still being drawn. */
  boolean isComplete() {
    return parts("").noneMatch(part -> part instanceof LinesPane pane && !pane.isComplete());
  }

  /** The part that is named, if it is showing. */
  Component find(String name) {
    return parts(name).findFirst().orElse(null);
  }

  /** Clicks the last place that shows the text, or with no text the part itself. Returns what took the click. */
  Component click(String name, String text, int button) throws BadLocationException {
    if (!isComplete()) {
      return null;
    }
    window.validate();
    List<Component> parts = parts(name).toList();
    for (int index = parts.size() - 1; index >= 0; index--) {
      Rectangle place = text.isEmpty() ? boundsIf(index == 0, parts.get(index)) : placeOf(text, parts.get(index));
      if (place != null && parts.get(index).isEnabled()) {
        click((JComponent) parts.get(index), place, button);
        return parts.get(index);
      }
    }
    return null;
  }

  /** Through the window, so that what is hidden or covered is missed, and in one event, so that nothing can move. */
  private static void click(JComponent part, Rectangle place, int button) {
    part.scrollRectToVisible(place);
    Window target = SwingUtilities.getWindowAncestor(part);
    Point point = SwingUtilities.convertPoint(part, (int) place.getCenterX(), (int) place.getCenterY(), target);
    for (int id : new int[] {MouseEvent.MOUSE_PRESSED, MouseEvent.MOUSE_RELEASED, MouseEvent.MOUSE_CLICKED}) {
      boolean isPress = id == MouseEvent.MOUSE_PRESSED;
      target.dispatchEvent(new MouseEvent(target, id, System.currentTimeMillis(),
          isPress ? MouseEvent.getMaskForButton(button) : 0, point.x, point.y, 1,
          isPress && button == MouseEvent.BUTTON3, button));
    }
  }

  private static Rectangle boundsIf(boolean wanted, Component part) {
    return wanted ? ((JComponent) part).getVisibleRect() : null;
  }

  private static Rectangle placeOf(String text, Component part) throws BadLocationException {
    if (part instanceof AbstractButton button) {
      return boundsIf(button.getText().equals(text), button);
    }
    int offset = textOf(part).lastIndexOf(text);
    if (offset < 0 || part instanceof JLabel) {
      return null;
    }
    if (part instanceof JTextComponent field) {
      Rectangle place = field.modelToView2D(offset + text.length() / 2).getBounds();
      place.width = 2;
      return place;
    }
    int row = (int) textOf(part).substring(0, offset).chars().filter(each -> each == '\n').count();
    Rectangle place = part instanceof JTree tree ? tree.getRowBounds(row) : ((JList<?>) part).getCellBounds(row, row);
    place.width = Math.min(place.width, 60);
    return place;
  }

  private Stream<Component> parts(String name) {
    Stream<Component> all = Stream.concat(Stream.of(window), Arrays.stream(window.getOwnedWindows()))
        .flatMap(Screen::showing);
    return name.isEmpty() ? all : all.filter(part -> name.equals(nameOf(part))).limit(1).flatMap(Screen::showing);
  }

  private static Stream<Component> showing(Component part) {
    if (!part.isShowing() || part instanceof JScrollBar) {
      return Stream.of();
    }
    Component[] children = part instanceof Container container ? container.getComponents() : new Component[0];
    return Stream.concat(Stream.of(part), Arrays.stream(children).flatMap(Screen::showing));
  }

  private static String nameOf(Component part) {
    AccessibleContext context = part.getAccessibleContext();
    return context == null ? "" : Objects.requireNonNullElse(context.getAccessibleName(), "");
  }

  private static String textOf(Component part) {
    if (part instanceof JTextComponent field) {
      return field.getText();
    }
    if (part instanceof AbstractButton button) {
      return String.format(button.isEnabled() ? "[%s]" : "(%s)", button.getText());
    }
    if (part instanceof JTree tree) {
      return IntStream.range(0, tree.getRowCount()).mapToObj(row -> textOf(tree, row))
          .collect(Collectors.joining("\n"));
    }
    if (part instanceof JList<?> list) {
      return textOf(list);
    }
    return part instanceof JLabel ? nameOf(part) : "";
  }

  private static String textOf(JTree tree, int row) {
    var path = tree.getPathForRow(row);
    return "  ".repeat(path.getPathCount() - 1) + nameOf(tree.getCellRenderer()
        .getTreeCellRendererComponent(tree, path.getLastPathComponent(), false, false, false, row, false));
  }

  private static <T> String textOf(JList<T> list) {
    return IntStream.range(0, list.getModel().getSize())
        .mapToObj(row -> nameOf(list.getCellRenderer()
            .getListCellRendererComponent(list, list.getModel().getElementAt(row), row, false, false)))
        .collect(Collectors.joining("\n"));
  }
}
