import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles the IDE glue once against our stubs and once against the platform's real sources. It must have no error in
 * either, and must use the same types and members in both, down to what the JVM links by: class or interface, static
 * or not, and the erased signature.
 *
 * <p>Arguments: the class path, the stubs' folder, the real source path, then the glue's files.
 */
final class CheckGlue extends TreePathScanner<Void, Void> {
  private final Set<String> uses = new TreeSet<>();
  private final JavacTask task;

  private CheckGlue(JavacTask task) {
    this.task = task;
  }

  public static void main(String[] arguments) throws IOException {
    String[] files = Arrays.copyOfRange(arguments, 3, arguments.length);
    Set<String> stubbed = usesOf(files, arguments[0], arguments[1]);
    Set<String> real = usesOf(files, arguments[0], arguments[2]);
    if (stubbed.isEmpty() || !stubbed.equals(real)) {
      stubbed.stream().filter(use -> !real.contains(use)).forEach(use -> System.err.println("Stubs only: " + use));
      real.stream().filter(use -> !stubbed.contains(use)).forEach(use -> System.err.println("Real only:  " + use));
      System.exit(1);
    }
    System.out.println("The glue's " + real.size() + " platform types and members match the real sources.");
  }

  private static Set<String> usesOf(String[] files, String classPath, String sourcePath) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var fileManager = compiler.getStandardFileManager(null, null, null);
    var options = List.of("-proc:none", "-implicit:none", "-Xprefer:source", "-Xmaxerrs", "99999", "-encoding", "UTF-8",
        "--should-stop=ifError=FLOW", "-cp", classPath, "-sourcepath", sourcePath);
    var task = (JavacTask) compiler.getTask(null, fileManager, diagnostics, options, null,
        fileManager.getJavaFileObjects(files));
    List<CompilationUnitTree> units = new ArrayList<>();
    task.parse().forEach(units::add);
    task.analyze();

    var check = new CheckGlue(task);
    for (CompilationUnitTree unit : units) {
      check.scan(new TreePath(unit), null);
      // The platform's own files have errors, since they need libraries that we lack.
      for (var diagnostic : diagnostics.getDiagnostics()) {
        if (diagnostic.getKind() == Diagnostic.Kind.ERROR && unit.getSourceFile().equals(diagnostic.getSource())) {
          System.err.println(diagnostic);
          System.exit(1);
        }
      }
    }
    return check.uses;
  }

  @Override
  public Void scan(Tree tree, Void nothing) {
    Element used = tree == null ? null : Trees.instance(task).getElement(new TreePath(getCurrentPath(), tree));
    if (used != null && !(used instanceof PackageElement) && isPlatforms(used)) {
      uses.add(describe(used));
    }
    return super.scan(tree, nothing);
  }

  /** In a chain of calls, a receiver's type is linked against without ever being named. */
  @Override
  public Void visitMemberSelect(MemberSelectTree select, Void nothing) {
    var receiver = Trees.instance(task).getTypeMirror(new TreePath(getCurrentPath(), select.getExpression()));
    if (receiver instanceof DeclaredType type && isPlatforms(type.asElement())) {
      uses.add(describe(type.asElement()));
    }
    return super.visitMemberSelect(select, nothing);
  }

  private boolean isPlatforms(Element element) {
    return task.getElements().getPackageOf(element).getQualifiedName().toString().startsWith("com.intellij.");
  }

  /** A member's owner is left out, because a stub may declare what the real type inherits. */
  private String describe(Element element) {
    if (element instanceof TypeElement type) {
      return type.getKind() + " " + type.getQualifiedName();
    }
    String signature = task.getTypes().erasure(element.asType()).toString().replaceAll("@\\S+ ", "");
    return (element.getModifiers().contains(Modifier.STATIC) ? "static " : "") + element.getSimpleName() + signature;
  }
}
