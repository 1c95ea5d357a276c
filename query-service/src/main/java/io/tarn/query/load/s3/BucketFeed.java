package io.tarn.query.load.s3;

import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.S3Path;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Delivery;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.feed.Parallel;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.feed.Rows;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The objects under a path. Each look lists them all, so one that comes late or sorts early is not missed. */
public final class BucketFeed implements Feed {
    private static final int MOST_IN_BACKLOG = 200_000;
    private static final int MOST_IN_RUN = 5_000;
    private static final int MOST_IN_PART = 50;
    private static final int MOST_IN_SAMPLE = 20;
    private static final int MOST_DESCRIBED = 200;
    private static final long PART_BYTES = 4 << 20;

    /** Large objects seldom land, and wait on disk if they do. */
    private static final long RUN_BYTES = 4 * Delivery.USUAL_BYTES;

    /** As Spark and Hadoop leave beside their output: _SUCCESS, _temporary/ and .crc files. */
    private static final Pattern HIDDEN = Pattern.compile("(?s)(.*/)?[_.].*");

    private final LoadSpec spec;
    private final S3Path path;
    private final Store store;
    private final Contents contents;
    private final LoadedObjects loaded;
    private final Consumer<String> warnings;
    private final Predicate<String> included;

    public BucketFeed(
            LoadSpec spec, Store store, ClickHouse clickHouse, LoadedObjects loaded, Consumer<String> warnings) {
        this.spec = spec;
        this.store = store;
        this.loaded = loaded;
        this.warnings = warnings;
        path = S3Path.parse(spec.from().address());
        contents = new Contents(store, path, spec.from(), clickHouse);
        included = spec.from().include() == null
                ? name -> !HIDDEN.matcher(name).matches()
                : glob(spec.from().include());
    }

    /** Clocks play no part in "now": what is there counts as loaded. */
    @Override
    public Position start(@Nullable Position saved) {
        if (saved == null && spec.startFrom().equals(LoadSpec.NOW)) {
            list(page -> {
                loaded.put(LoadedObjects.etags(page));
                return true;
            });
        }
        return new Position.InBucket();
    }

    @Override
    public Backlog look(Position position) {
        // S3 keeps whole seconds.
        var since = spec.startTime().orElse(Instant.EPOCH).truncatedTo(ChronoUnit.SECONDS);
        var fresh = new ArrayList<S3Object>();
        list(page -> {
            var known = loaded.among(page);
            page.stream()
                    .filter(object -> !known.containsKey(object.key())
                            && !object.lastModified().isBefore(since))
                    .forEach(fresh::add);
            noteOverwritten(page.stream()
                    .filter(object ->
                            !known.getOrDefault(object.key(), object.eTag()).equals(object.eTag()))
                    .toList());
            return fresh.size() < MOST_IN_BACKLOG;
        });
        fresh.sort(Comparator.comparing(S3Object::lastModified));
        return new Backlog() {
            private int taken;

            @Override
            public long size(Position position) {
                return (long) fresh.size() - taken;
            }

            @Override
            public Optional<Delivery> next(Position position) {
                if (taken == fresh.size()) {
                    return Optional.empty();
                }
                var delivery = delivery(fresh.subList(taken, fresh.size()));
                taken += delivery.objects().size();
                return Optional.of(delivery);
            }

            @Override
            public boolean isWhole() {
                return fresh.size() < MOST_IN_BACKLOG;
            }
        };
    }

    @Override
    public Optional<Rows> sample() {
        var first = new ArrayList<S3Object>();
        list(page -> {
            page.stream().limit(isParquet() ? 1 : MOST_IN_SAMPLE).forEach(first::add);
            return first.isEmpty();
        });
        return first.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(delivery(first).rows());
    }

    @Override
    public void close() {
        store.close();
    }

    private void list(Predicate<List<S3Object>> wantsMore) {
        int folder = path.prefix().lastIndexOf('/') + 1;
        store.list(
                path,
                page -> wantsMore.test(page.stream()
                        .filter(object ->
                                object.size() > 0 && included.test(object.key().substring(folder)))
                        .toList()));
    }

    private void noteOverwritten(List<S3Object> objects) {
        if (!objects.isEmpty()) {
            warnings.accept(
                    "%s was overwritten after it was loaded, and is not loaded again%s. Give new data a new key."
                            .formatted(
                                    path.url(objects.getFirst().key()),
                                    objects.size() == 1 ? "" : ", nor are %d more".formatted(objects.size() - 1)));
            loaded.put(LoadedObjects.etags(objects));
        }
    }

    private boolean isParquet() {
        return spec.from().format() == LoadSource.Format.PARQUET;
    }

    private Delivery delivery(List<S3Object> waiting) {
        var objects = leading(waiting, isParquet() ? MOST_DESCRIBED : MOST_IN_RUN, RUN_BYTES);
        Rows rows;
        if (isParquet()) {
            var columns = parquetColumns(objects);
            objects = objects.subList(0, (int)
                    columns.stream().takeWhile(columns.getFirst()::equals).count());
            rows = new Rows.Parquet(
                    objects.stream().map(contents::parquet).toList(), bytes(objects), columns.getFirst());
        } else {
            rows = new Rows.Text(parts(objects), bytes(objects), Map.of());
        }
        var description = path.url(objects.getFirst().key())
                + (objects.size() == 1 ? "" : " and %d more".formatted(objects.size() - 1));
        return new Delivery(description, rows, new Position.InBucket(), LoadedObjects.etags(objects));
    }

    private List<List<Column>> parquetColumns(List<S3Object> objects) {
        var columns = new ConcurrentSkipListMap<Integer, List<Column>>();
        Parallel.forEach(
                objects.size(),
                spec.parallelism(),
                index -> columns.put(index, contents.parquetColumns(objects.get(index))));
        return List.copyOf(columns.values());
    }

    /** Small objects share a part, and so an insert. */
    private List<Rows.Part> parts(List<S3Object> objects) {
        var parts = new ArrayList<Rows.Part>();
        for (int at = 0; at < objects.size(); ) {
            var group = leading(objects.subList(at, objects.size()), MOST_IN_PART, PART_BYTES);
            parts.add(contents.text(group));
            at += group.size();
        }
        return parts;
    }

    /** At least one. */
    private static List<S3Object> leading(List<S3Object> objects, int most, long mostBytes) {
        int count = 1;
        long bytes = bytes(objects.subList(0, 1));
        while (count < Math.min(most, objects.size())
                && (bytes += bytes(objects.subList(count, count + 1))) <= mostBytes) {
            count++;
        }
        return objects.subList(0, count);
    }

    private static long bytes(List<S3Object> objects) {
        return objects.stream()
                .mapToLong(object -> Unpacking.unpackedBytes(object.key(), object.size()))
                .sum();
    }

    private static Predicate<String> glob(String pattern) {
        try {
            var matcher = FileSystems.getDefault().getPathMatcher("glob:" + pattern);
            return name -> matcher.matches(Path.of(name));
        } catch (IllegalArgumentException _) {
            throw TarnException.invalid("the field 'from.include' is not a pattern. Write one like **.csv.");
        }
    }
}
