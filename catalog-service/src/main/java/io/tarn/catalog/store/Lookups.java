package io.tarn.catalog.store;

import io.tarn.common.state.Database;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Finds entries by name, with one query for all who have come while the last one ran. That query starts after each of
 * them asked, so nobody gets an answer older than a query of their own would give.
 */
final class Lookups {
    /** A connection that hangs must not hold up those who come later. */
    private static final Duration PATIENCE = Duration.ofMillis(100);
    /** The subqueries hide the arrays' lengths, for which PostgreSQL would plan the query anew each time. */
    private static final String SELECT = """
            SELECT found.* FROM unnest((SELECT $1::text[]), (SELECT $2::text[])) WITH ORDINALITY AS wanted (namespace, name, place)
            LEFT JOIN LATERAL (SELECT %s FROM tables WHERE namespace = wanted.namespace AND name = wanted.name LIMIT 1) found ON true
            ORDER BY place""".formatted(Entry.COLUMNS);

    private record Question(String namespace, String name, Promise<Optional<Entry>> answer) {}

    private final Database database;
    private final BlockingQueue<Question> waiting = new LinkedBlockingQueue<>();
    private final Lock turn = new ReentrantLock(true);

    Lookups(Database database) {
        this.database = database;
    }

    Optional<Entry> find(TableIdentifier name) {
        var question = new Question(Names.key(name.namespace()), Names.table(name), Promise.promise());
        var answer = question.answer().future();
        waiting.add(question);
        boolean inTurn = awaitTurn();
        try {
            if (!answer.isComplete()) {
                answerAll();
            }
        } finally {
            if (inTurn) {
                turn.unlock();
            }
        }
        return answer.await();
    }

    private void answerAll() {
        var questions = new ArrayList<Question>();
        if (waiting.drainTo(questions) == 0) {
            return;
        }
        try {
            var rows = database.execute(
                            SELECT,
                            questions.stream().map(Question::namespace).toArray(String[]::new),
                            questions.stream().map(Question::name).toArray(String[]::new))
                    .iterator();
            for (var question : questions) {
                var row = rows.next();
                question.answer().complete(row.getValue(0) == null ? Optional.empty() : Optional.of(Entry.of(row)));
            }
        } catch (Throwable failure) {
            questions.forEach(question -> question.answer().tryFail(failure));
        }
    }

    private boolean awaitTurn() {
        try {
            return turn.tryLock(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
