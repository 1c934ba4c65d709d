package subagentd.text;

import java.awt.Color;
import java.awt.Graphics;
import java.awt.Rectangle;
import java.awt.Shape;
import javax.swing.SizeRequirements;
import javax.swing.text.AbstractDocument;
import javax.swing.text.Element;
import javax.swing.text.ParagraphView;
import javax.swing.text.StyledEditorKit;
import javax.swing.text.ViewFactory;

/** A paragraph that can have a background, and that wraps even a word that is wider than the pane. */
final class LineView extends ParagraphView {
  /** The paragraph attribute that holds its background colour. */
  static final Object WASH = new Object();
  /** How far a background reaches beyond the text. */
  static final int PADDING = 6;

  private LineView(Element paragraph) {
    super(paragraph);
  }

  /** It has no notion of HTML. */
  static StyledEditorKit editorKit() {
    return new StyledEditorKit() {
      @Override
      public ViewFactory getViewFactory() {
        ViewFactory usual = super.getViewFactory();
        return element -> element.getName().equals(AbstractDocument.ParagraphElementName)
            ? new LineView(element)
            : usual.create(element);
      }
    };
  }

  @Override
  public void paint(Graphics graphics, Shape allocation) {
    if (getAttributes().getAttribute(WASH) instanceof Color wash) {
      Rectangle bounds = allocation.getBounds();
      int left = getLeftInset() - PADDING;
      graphics.setColor(wash);
      graphics.fillRect(bounds.x + left, bounds.y, bounds.width - left, bounds.height);
    }
    super.paint(graphics, allocation);
  }

  @Override
  protected SizeRequirements calculateMinorAxisRequirements(int axis, SizeRequirements reused) {
    return new SizeRequirements(0, 0, Integer.MAX_VALUE, 0.5f);
  }
}
