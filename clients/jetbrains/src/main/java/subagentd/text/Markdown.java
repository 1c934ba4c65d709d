package subagentd.text;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.commonmark.node.ThematicBreak;
import org.commonmark.parser.Parser;
import subagentd.text.Span.Face;

/** A model's Markdown as lines. HTML in it stays text, no image is fetched, and a link shows where it leads. */
public final class Markdown {
  /** Text that is longer or nested deeper than this is shown as it was written. */
  private static final int MAX_LENGTH = 100_000;
  private static final int MAX_DEPTH = 32;
  private static final int GIST_LENGTH = 200;
  private static final Parser PARSER = Parser.builder().extensions(List.of(TablesExtension.create())).build();

  /** Equal for one page, unlike a lambda, so a line with a link is not drawn anew as more text arrives. */
  private record Visit(URI page, Consumer<URI> browser) implements Runnable {
    @Override
    public void run() {
      browser.accept(page);
    }
  }

  private final Consumer<URI> browser;
  private final List<Line> lines = new ArrayList<>();
  private final List<Span> spans = new ArrayList<>();
  private int length;
  private int indent;
  private boolean bulleted;

  private Markdown(Consumer<URI> browser) {
    this.browser = browser;
  }

  public static List<Line> lines(String text, Consumer<URI> browser) {
    Node document = text.length() > MAX_LENGTH ? null : PARSER.parse(text);
    if (document == null || isTooDeep(document, 0)) {
      return Lines.plain(text, Tone.NORMAL);
    }
    var writer = new Markdown(browser);
    writer.blocks(document, Span.of(""), true);
    return writer.lines;
  }

  /** How the text begins, on one line and without its markup. */
  public static String gist(String text) {
    return lines(text.substring(0, Math.min(text.length(), GIST_LENGTH)), page -> { }).stream()
        .filter(line -> !line.equals(Line.GAP))
        .map(line -> line.spans().stream().map(Span::text).collect(Collectors.joining()))
        .collect(Collectors.joining(" "));
  }

  private static List<Node> childrenOf(Node parent) {
    var children = new ArrayList<Node>();
    for (Node child = parent.getFirstChild(); child != null; child = child.getNext()) {
      children.add(child);
    }
    return children;
  }

  private static boolean isTooDeep(Node node, int depth) {
    return depth > MAX_DEPTH || childrenOf(node).stream().anyMatch(child -> isTooDeep(child, depth + 1));
  }

  private void blocks(Node parent, Span style, boolean spaced) {
    for (Node child : childrenOf(parent)) {
      if (spaced && child.getPrevious() != null) {
        lines.add(Line.GAP);
      }
      block(child, style);
      endLine();
    }
  }

  private void block(Node node, Span style) {
    if (node instanceof FencedCodeBlock code) {
      add(Lines.code(code.getLiteral()));
    } else if (node instanceof IndentedCodeBlock code) {
      add(Lines.code(code.getLiteral()));
    } else if (node instanceof HtmlBlock html) {
      add(Lines.plain(html.getLiteral(), style.tone()));
    } else if (node instanceof ThematicBreak) {
      write("———", Span.of("", Tone.DIM));
    } else if (node instanceof ListBlock list) {
      items(list, style);
    } else if (node instanceof BlockQuote) {
      indent++;
      blocks(node, Span.of("", Tone.DIM), true);
      indent--;
    } else if (node instanceof TableBlock) {
      childrenOf(node).forEach(section -> blocks(section, style, false));
    } else if (node instanceof Heading heading) {
      inlines(node, heading.getLevel() <= 2 ? style.with(Face.BOLD).with(Face.LARGE) : style.with(Face.BOLD));
    } else {
      inlines(node, style);
    }
  }

  private void items(ListBlock list, Span style) {
    int number = list instanceof OrderedList ordered ? ordered.getMarkerStartNumber() : 0;
    for (Node item : childrenOf(list)) {
      endLine();
      if (!list.isTight() && item.getPrevious() != null) {
        lines.add(Line.GAP);
      }
      indent++;
      write(list instanceof OrderedList ? number++ + ". " : "•  ", Span.of("", Tone.DIM));
      bulleted = true;
      blocks(item, style, !list.isTight());
      endLine();
      indent--;
    }
  }

  private void inlines(Node parent, Span style) {
    childrenOf(parent).forEach(child -> inline(child, style));
  }

  private void inline(Node node, Span style) {
    if (node instanceof Text text) {
      write(text.getLiteral(), style);
    } else if (node instanceof HtmlInline html) {
      write(html.getLiteral().replace('\n', ' '), style);
    } else if (node instanceof Code code) {
      write(code.getLiteral(), style.with(Face.MONOSPACED).with(Face.SHADED));
    } else if (node instanceof SoftLineBreak || node instanceof HardLineBreak) {
      endLine();
    } else if (node instanceof Link link) {
      reference(node, link.getDestination(), style);
    } else if (node instanceof Image image) {
      reference(node, image.getDestination(), style);
    } else if (node instanceof TableCell cell) {
      write(node.getPrevious() == null ? "" : "  |  ", Span.of("", Tone.DIM));
      inlines(node, cell.isHeader() ? style.with(Face.BOLD) : style);
    } else if (node instanceof StrongEmphasis) {
      inlines(node, style.with(Face.BOLD));
    } else {
      inlines(node, node instanceof Emphasis ? style.with(Face.ITALIC) : style);
    }
  }

  /** Only the address itself can be clicked, so a label cannot pass for another one. */
  private void reference(Node label, String address, Span style) {
    Span target = webPage(address);
    if (label.getFirstChild() instanceof Text text && text.getNext() == null && text.getLiteral().equals(address)) {
      write(address, target);
      return;
    }
    inlines(label, style);
    write(" (", Span.of("", Tone.DIM));
    write(address, target);
    write(")", Span.of("", Tone.DIM));
  }

  private Span webPage(String address) {
    try {
      return address.matches("https?://.+") ? Span.link("", new Visit(new URI(address), browser)) : Span.of("");
    } catch (URISyntaxException malformed) {
      return Span.of("");
    }
  }

  private void write(String text, Span style) {
    for (int start = 0; start < text.length();) {
      if (length > Lines.MAX_LENGTH / 2 && length + text.length() - start > Lines.MAX_LENGTH) {
        endLine();
      }
      int end = Lines.endOfPiece(text, start);
      spans.add(style.saying(text.substring(start, end)));
      length += end - start;
      start = end;
    }
  }

  private void add(List<Line> block) {
    endLine();
    lines.addAll(Lines.indented(block, indent));
  }

  private void endLine() {
    if (!spans.isEmpty()) {
      lines.add(new Line(spans, null, bulleted ? indent - 1 : indent, bulleted));
    }
    spans.clear();
    length = 0;
    bulleted = false;
  }
}
