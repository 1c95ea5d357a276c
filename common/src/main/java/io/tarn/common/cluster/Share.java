package io.tarn.common.cluster;

import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This member's share of one kind of unit. Every second it brings what runs here in line with the placements. */
final class Share implements Cluster.Shift {
    private static final Logger LOG = LoggerFactory.getLogger(Share.class);

    /** A unit that its worker does not name may be about to start, or be back soon and find its caches. */
    private static final Duration LINGER = Duration.ofSeconds(30);

    private record Held(long term, boolean started, Instant lastNamed) {}

    private final String kind;
    private final Worker worker;
    private final Placements placements;
    private final Roster roster;
    private final Map<String, Held> held = new ConcurrentHashMap<>();
    private final Turns turns = new Turns();
    private final Set<String> changing = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> requests = new ConcurrentHashMap<>();
    private volatile boolean ended;

    Share(String kind, Worker worker, Placements placements, Roster roster) {
        this.kind = kind;
        this.worker = worker;
        this.placements = placements;
        this.roster = roster;
    }

    void begin() {
        Thread.startVirtualThread(() -> {
            roster.takes(kind, true);
            while (!ended) {
                try {
                    look();
                } catch (RuntimeException e) {
                    LOG.debug("The placements of {} could not be read", kind, e);
                }
                LockSupport.parkNanos(Roster.BEAT.toNanos());
            }
        });
    }

    @Override
    public Future<Nothing> end() {
        ended = true;
        return Blocking.run(() -> roster.takes(kind, false))
                .compose(_ -> Future.join(Stream.concat(held.keySet().stream(), changing.stream())
                        .map(name -> Blocking.run(() -> turns.run(name, () -> giveUp(name))))
                        .toList()))
                .map(Nothing.NOTHING)
                .otherwise(Nothing.NOTHING);
    }

    /** Answers a request about a unit, which fails with {@code INSTANCE_GONE} if the unit is elsewhere or leaves meanwhile. */
    <R> R serving(String name, Supplier<R> request) {
        var before = held.get(name);
        if (before == null || !before.started()) {
            turns.run(name, () -> align(name, worker.names().contains(name)));
            before = held.get(name);
        }
        if (before == null) {
            throw moved(name);
        }
        requests.merge(name, 1, Integer::sum);
        try {
            return request.get();
        } catch (TarnException failure) {
            var now = held.get(name);
            throw now != null && now.term() == before.term() ? failure : moved(name);
        } finally {
            requests.computeIfPresent(name, (_, count) -> count == 1 ? null : count - 1);
            if (!held.containsKey(name)) {
                // The request may have started it again.
                turns.run(name, () -> stopUnlessHeld(name));
            }
        }
    }

    private void look() {
        var names = Set.copyOf(worker.names());
        var placed = placements.of(kind);
        var homeless = names.stream().filter(name -> !placed.containsKey(name)).toList();
        homeless.forEach(name -> placements.ownerOf(new Unit(kind, name)));
        var mine = new HashMap<>(homeless.isEmpty() ? placed : placements.of(kind));
        mine.values().removeIf(place -> !placements.isMine(place));

        var now = Instant.now();
        held.replaceAll((name, unit) ->
                names.contains(name) || requests.containsKey(name) ? new Held(unit.term(), unit.started(), now) : unit);
        held.keySet().stream()
                .filter(name -> !mine.containsKey(name))
                .forEach(name -> change(name, () -> align(name, names.contains(name))));
        mine.forEach((name, place) -> {
            var unit = held.get(name);
            if (unit == null || unit.term() != place.term() || (!unit.started() && names.contains(name))) {
                change(name, () -> align(name, names.contains(name)));
            } else if (unit.lastNamed().plus(LINGER).isBefore(now)) {
                change(name, () -> giveUp(name));
            }
        });
        if (changing.isEmpty()) {
            handOverSurplus();
        }
    }

    /** Idle units go first, then those that came last, which have the least to lose. */
    private void handOverSurplus() {
        int surplus = placements.surplus(kind);
        Map.copyOf(held).entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparing(Held::lastNamed).thenComparing(Held::term, Comparator.reverseOrder())))
                .limit(surplus)
                .forEach(unit -> change(unit.getKey(), () -> giveUp(unit.getKey())));
    }

    /** Apart from the loop, so that a unit which is slow to stop holds up no other. */
    private void change(String name, Runnable step) {
        if (changing.add(name)) {
            Blocking.run(() -> turns.run(name, step))
                    .onFailure(failure -> LOG.debug("{} {} is not as it should be yet", kind, name, failure))
                    .onComplete(_ -> changing.remove(name));
        }
    }

    private void align(String name, boolean named) {
        var term = ended ? null : placements.term(new Unit(kind, name)).orElse(null);
        var before = held.get(name);
        boolean same = before != null && term != null && before.term() == term;
        if (before != null && !same) {
            LOG.info("{} {} has moved to another member", kind, name);
            held.remove(name);
            worker.stop(name);
        }
        if (term == null) {
            return;
        }
        if (!held.computeIfAbsent(name, _ -> new Held(term, false, Instant.now()))
                        .started()
                && named) {
            try {
                worker.start(name);
                held.put(name, new Held(term, true, Instant.now()));
                LOG.info("{} {} runs here", kind, name);
            } catch (RuntimeException failure) {
                if (!same) {
                    LOG.warn("The start of {} {} waits. {}", kind, name, failure.getMessage());
                }
            }
        }
    }

    private void giveUp(String name) {
        held.remove(name);
        worker.stop(name);
        placements.giveUp(new Unit(kind, name));
    }

    private void stopUnlessHeld(String name) {
        if (!held.containsKey(name)) {
            worker.stop(name);
        }
    }

    private TarnException moved(String name) {
        return new TarnException(
                ErrorCode.INSTANCE_GONE, "%s '%s' is moving to another member. Try again.".formatted(kind, name));
    }
}
