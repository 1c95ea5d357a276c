package io.tarn.common.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.bus.Nothing;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class WindowTest {
    @Test
    void aSenderWaitsForASlowDestinationAfterFourMessages() throws InterruptedException {
        var window = new Window();
        var unanswered = new LinkedBlockingQueue<Promise<Nothing>>();
        var sender = Thread.ofPlatform().daemon().start(() -> {
            for (int message = 0; message < 100; message++) {
                window.send(_ -> Future.<Nothing>future(unanswered::add));
            }
        });

        for (int answered = 0; answered < 100; answered++) {
            while (sender.isAlive() && (unanswered.size() < 4 || sender.getState() != Thread.State.WAITING)) {
                sender.join(1);
            }
            assertThat(unanswered).hasSize(Math.min(4, 100 - answered));
            unanswered.take().complete(Nothing.NOTHING);
        }
    }
}
