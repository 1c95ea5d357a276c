package io.tarn.cli.serve;

import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds what must be closed when the JVM ends, and closes it in reverse order. */
public final class Lifetime {
    private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);

    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

    public Lifetime() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::closeAll, "shutdown"));
    }

    public <T extends AutoCloseable> T keep(T resource) {
        open.push(resource);
        return resource;
    }

    /** Starts something in the background, and keeps it. */
    public <T extends AutoCloseable> CompletableFuture<T> start(Callable<T> starter) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return keep(starter.call());
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                Thread.ofPlatform().daemon()::start);
    }

    /** Never returns: SIGTERM or Ctrl-C ends the JVM. */
    public void awaitSignal() {
        new Semaphore(0).acquireUninterruptibly();
    }

    private void closeAll() {
        for (AutoCloseable resource = open.poll(); resource != null; resource = open.poll()) {
            try {
                resource.close();
            } catch (Exception e) {
                LOG.warn("{} did not stop cleanly", resource.getClass().getSimpleName(), e);
            }
        }
    }
}
