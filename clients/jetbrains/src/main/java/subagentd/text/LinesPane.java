package subagentd.text;

import java.awt.Color;
import java.awt.Cursor;
import java.awt.Font;
import java.awt.Point;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.geom.Rectangle2D;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JTextPane;
import javax.swing.SwingUtilities;
import javax.swing.UIManager;
import javax.swing.text.AttributeSet;
import javax.swing.text.BadLocationException;
import javax.swing.text.DefaultCaret;
import javax.swing.text.Element;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import subagentd.text.Span.Face;

/**
 * Read-only text that can be selected and clicked. Given new lines, it rewrites only those that differ, and does so a
 * slice at a time, so that no amount of text holds up the event thread.
 */
@SuppressWarnings("serial")
public final class LinesPane extends JTextPane {
  private static final Duration SLICE = Duration.ofMillis(8);
  private static final int INDENT = 16;
  private static final int GAP_FONT_SIZE = 5;

  /** A paragraph of the document each. After them comes the empty one that every document ends with. */
  private final List<Line> drawn = new ArrayList<>();
  private List<Line> wanted = List.of();
  private boolean sliceScheduled;

  public LinesPane() {
    setEditorKit(LineView.editorKit());
    setEditable(false);
    var mouse = new MouseAdapter() {
      @Override
      public void mouseMoved(MouseEvent event) {
        boolean isLink = actionAt(event.getPoint()) != null;
        setCursor(Cursor.getPredefinedCursor(isLink ? Cursor.HAND_CURSOR : Cursor.TEXT_CURSOR));
      }

      @Override
      public void mouseClicked(MouseEvent event) {
        Runnable action = actionAt(event.getPoint());
        if (action != null && SwingUtilities.isLeftMouseButton(event)) {
          action.run();
        }
      }
    };
    addMouseListener(mouse);
    addMouseMotionListener(mouse);
    updateUI();
  }

  public void setLines(List<Line> lines) {
    wanted = lines;
    draw();
  }

  /** Whether all the lines have been drawn. */
  public boolean isComplete() {
    return drawn.equals(wanted);
  }

  @Override
  public void updateUI() {
    super.updateUI();
    if (drawn == null) {
      return;  // The superclass's constructor calls this.
    }
    setBackground(Tone.paper());
    setCaretColor(new Color(0, true));
    setBorder(BorderFactory.createEmptyBorder(6, 4, 0, 4));
    ((DefaultCaret) getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
    remove(0, drawn.size());
    getStyledDocument().setParagraphAttributes(0, 1, attributesOf(Line.GAP), true);
    draw();
  }

  @Override
  public boolean getScrollableTracksViewportWidth() {
    return true;
  }

  private void draw() {
    long deadline = System.nanoTime() + SLICE.toNanos();
    int start = 0;
    int drawnEnd = drawn.size();
    int wantedEnd = wanted.size();
    while (start < Math.min(drawnEnd, wantedEnd) && drawn.get(start).equals(wanted.get(start))) {
      start++;
    }
    while (start < Math.min(drawnEnd, wantedEnd) && drawn.get(drawnEnd - 1).equals(wanted.get(wantedEnd - 1))) {
      drawnEnd--;
      wantedEnd--;
    }
    // As many lines as before are likely the same ones, with a few changed in place.
    boolean inPlace = drawnEnd == wantedEnd;
    if (!inPlace) {
      remove(start, drawnEnd);
    }
    for (int index = start; index < wantedEnd; index++) {
      if (inPlace && drawn.get(index).equals(wanted.get(index))) {
        continue;
      }
      remove(index, inPlace ? index + 1 : index);
      insert(index, wanted.get(index));
      if (System.nanoTime() > deadline) {
        scheduleSlice();
        return;
      }
    }
  }

  private void scheduleSlice() {
    if (!sliceScheduled) {
      sliceScheduled = true;
      SwingUtilities.invokeLater(() -> {
        sliceScheduled = false;
        draw();
      });
    }
  }

  private int offsetOf(int line) {
    return getDocument().getDefaultRootElement().getElement(line).getStartOffset();
  }

  private void remove(int start, int end) {
    if (start == end) {
      return;
    }
    try {
      getDocument().remove(offsetOf(start), offsetOf(end) - offsetOf(start));
    } catch (BadLocationException impossible) {
      throw new IllegalStateException(impossible);
    }
    drawn.subList(start, end).clear();
  }

  private void insert(int index, Line line) {
    int start = offsetOf(index);
    int offset = start;
    try {
      getDocument().insertString(start, "\n", line.spans().isEmpty() ? null : attributesOf(line.spans().get(0)));
      getStyledDocument().setParagraphAttributes(start, 1, attributesOf(line), true);
      for (Span span : line.spans()) {
        getDocument().insertString(offset, span.text(), attributesOf(span));
        offset += span.text().length();
      }
    } catch (BadLocationException impossible) {
      throw new IllegalStateException(impossible);
    }
    drawn.add(index, line);
  }

  private AttributeSet attributesOf(Line line) {
    var attributes = new SimpleAttributeSet();
    Font font = UIManager.getFont("Label.font");
    int hang = line.hanging() ? getFontMetrics(font).stringWidth(line.spans().get(0).text()) : 0;
    StyleConstants.setLeftIndent(attributes, LineView.PADDING + line.indent() * INDENT + hang);
    StyleConstants.setFirstLineIndent(attributes, -hang);
    StyleConstants.setRightIndent(attributes, LineView.PADDING);
    StyleConstants.setLineSpacing(attributes, 0.12f);
    StyleConstants.setFontSize(attributes, GAP_FONT_SIZE);
    if (line.wash() != null) {
      attributes.addAttribute(LineView.WASH, line.wash().wash(line.wash() == Tone.NORMAL ? 0.06 : 0.15));
    }
    return attributes;
  }

  private static AttributeSet attributesOf(Span span) {
    var attributes = new SimpleAttributeSet();
    Font font = UIManager.getFont("Label.font");
    boolean monospaced = span.faces().contains(Face.MONOSPACED);
    StyleConstants.setFontFamily(attributes, monospaced ? Font.MONOSPACED : font.getFamily());
    StyleConstants.setFontSize(attributes,
        font.getSize() + (span.faces().contains(Face.LARGE) ? 2 : 0) - (monospaced ? 1 : 0));
    StyleConstants.setBold(attributes, span.faces().contains(Face.BOLD));
    StyleConstants.setItalic(attributes, span.faces().contains(Face.ITALIC));
    StyleConstants.setForeground(attributes, span.tone().color());
    if (span.faces().contains(Face.SHADED)) {
      StyleConstants.setBackground(attributes, Tone.NORMAL.wash(0.08));
    }
    return attributes;
  }

  private Runnable actionAt(Point point) {
    int offset = viewToModel2D(point);
    Element root = getDocument().getDefaultRootElement();
    int index = root.getElementIndex(offset);
    if (index >= drawn.size() || !isNear(point, offset)) {
      return null;
    }
    int end = offsetOf(index);
    Runnable last = null;
    for (Span span : drawn.get(index).spans()) {
      last = span.action();
      end += span.text().length();
      if (offset < end) {
        break;
      }
    }
    return last;
  }

  /** A point in the empty space beside or below the text has an offset too. */
  private boolean isNear(Point point, int offset) {
    try {
      Rectangle2D place = modelToView2D(offset);
      return place != null && point.distance(place.getX(), place.getCenterY()) < place.getHeight();
    } catch (BadLocationException beyondTheText) {
      return false;
    }
  }
}
