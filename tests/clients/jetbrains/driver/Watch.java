package driver;

import java.awt.AWTEvent;
import java.awt.EventQueue;
import java.awt.event.KeyEvent;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Sees every event of the event thread: to wait for a state without polling, and to time each event. */
final class Watch extends EventQueue {
  /** On a busy machine, only the CPU time is the panel's own doing. */
  record Duration(double wallMs, double cpuMs) { }

  final List<Duration> durations = new ArrayList<>();
  int keysReleased;

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final long patienceSeconds;
  private Runnable check;

  Watch(long patienceSeconds) {
    this.patienceSeconds = patienceSeconds;
  }

  /** Asks on the event thread, after each event, until the answer is not null. */
  <T> T until(Callable<T> question) throws Exception {
    var answer = new CompletableFuture<T>();
    invokeLater(() -> check = () -> {
      try {
        T value = answer.isDone() ? null : question.call();
        if (value != null) {
          answer.complete(value);
        }
      } catch (Exception failure) {
        answer.completeExceptionally(failure);
      }
    });
    return answer.orTimeout(patienceSeconds, TimeUnit.SECONDS).get();
  }

  @Override
  protected void dispatchEvent(AWTEvent event) {
    long start = System.nanoTime();
    long cpuStart = threads.getCurrentThreadCpuTime();
    super.dispatchEvent(event);
    double cpuMs = (threads.getCurrentThreadCpuTime() - cpuStart) / 1e6;
    durations.add(new Duration((System.nanoTime() - start) / 1e6, cpuMs));
    if (event.getID() == KeyEvent.KEY_RELEASED) {
      keysReleased++;
    }
    if (check != null) {
      check.run();
    }
  }
}
