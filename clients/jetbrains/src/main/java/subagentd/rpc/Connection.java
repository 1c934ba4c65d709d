package subagentd.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import java.awt.EventQueue;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One {@code subagentd stdio} process, spoken to in a message a line. Use it from the event thread, which it never
 * blocks. It calls back there, in slices short enough to leave the IDE responsive under any flood.
 */
final class Connection {
  /** Past this we stop reading, and the daemon drops our subscription instead of us filling the IDE's heap. */
  private static final int MAX_WAITING_MESSAGES = 4096;
  private static final int MAX_COMPLAINT_BYTES = 2000;
  private static final Duration SLICE = Duration.ofMillis(4);

  private final BlockingQueue<Runnable> received = new ArrayBlockingQueue<>(MAX_WAITING_MESSAGES);
  private final BlockingQueue<Json> unsent = new LinkedBlockingQueue<>();
  private final AtomicBoolean deliveryScheduled = new AtomicBoolean();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private final Consumer<Json> onMessage;

  /** {@code command} is asked for on another thread. {@code onEnd} is told why, unless {@link #close} was called. */
  Connection(Supplier<ProcessBuilder> command, Consumer<Json> onMessage, Consumer<String> onEnd) {
    this.onMessage = onMessage;
    spawn("reader", () -> {
      String reason = converse(command.get());
      deliver(() -> onEnd.accept(reason));
    });
  }

  void send(Json message) {
    unsent.add(message);
  }

  void close() {
    closed.complete(null);
  }

  private String converse(ProcessBuilder command) throws InterruptedException {
    try {
      Process process = command.start();
      closed.thenRun(process.toHandle()::destroy);
      var complaint = new CompletableFuture<String>();
      spawn("errors", () -> readComplaint(process, complaint));
      spawn("writer", () -> write(process));
      try (var input = process.inputReader(UTF_8)) {
        for (String line = input.readLine(); line != null; line = input.readLine()) {
          Json message = Json.parse(line);
          deliver(() -> onMessage.accept(message));
        }
      }
      String said = complaint.completeOnTimeout("", 5, TimeUnit.SECONDS).join().strip();
      return said.isEmpty() ? "The connection to the daemon was closed." : said;
    } catch (IOException failure) {
      return failure.getMessage();
    } catch (JsonParseException failure) {
      return "The program does not answer as subagentd does.";
    }
  }

  private static void readComplaint(Process process, CompletableFuture<String> complaint) throws IOException {
    try (var errors = process.getErrorStream()) {
      complaint.complete(new String(errors.readNBytes(MAX_COMPLAINT_BYTES), UTF_8));
      errors.transferTo(OutputStream.nullOutputStream());
    }
  }

  private void write(Process process) throws IOException, InterruptedException {
    try (var output = process.outputWriter(UTF_8)) {
      while (true) {
        output.write(unsent.take() + "\n");
        output.flush();
      }
    }
  }

  private void deliver(Runnable callback) throws InterruptedException {
    received.put(callback);
    scheduleDelivery();
  }

  private void scheduleDelivery() {
    if (!received.isEmpty() && !closed.isDone() && deliveryScheduled.compareAndSet(false, true)) {
      EventQueue.invokeLater(this::deliverSlice);
    }
  }

  private void deliverSlice() {
    long deadline = System.nanoTime() + SLICE.toNanos();
    try {
      while (!closed.isDone() && !received.isEmpty() && System.nanoTime() < deadline) {
        received.remove().run();
      }
    } finally {
      deliveryScheduled.set(false);
      scheduleDelivery();
    }
  }

  private interface Job {
    void run() throws IOException, InterruptedException;
  }

  private void spawn(String name, Job job) {
    var thread = new Thread(() -> {
      try {
        job.run();
      } catch (IOException | InterruptedException ignored) {
        // Either we were closed, or the process has gone and the reader reports that.
      }
    }, "subagentd " + name);
    thread.setDaemon(true);
    thread.start();
    closed.thenRun(thread::interrupt);
  }
}
