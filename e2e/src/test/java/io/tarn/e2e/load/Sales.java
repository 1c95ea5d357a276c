package io.tarn.e2e.load;

import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.OutsideClickHouse;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.util.List;
import java.util.stream.Stream;

/** A load from a bucket of its own into the outside ClickHouse, where its database exists. */
final class Sales implements AutoCloseable {
    final Bucket bucket = new Bucket();
    final Load load;
    final OutsideClickHouse clickHouse;

    Sales(String... statements) {
        this(Rig.tarn(), Rig.clickHouse(), statements);
    }

    Sales(TarnProcess tarn, OutsideClickHouse clickHouse, String... statements) {
        this.clickHouse = clickHouse;
        load = new Load(tarn);
        tarn.api().put("connections", "files", Bucket.connectionDefinition());
        tarn.api().put("connections", "outside", clickHouse.connectionDefinition());
        execute("CREATE DATABASE " + load.name());
        execute(statements);
    }

    /** It runs when it is defined or synced, and writes {@code @.t}. */
    Load define(String from, String into, String more) {
        return load.define(yaml(from, into, more));
    }

    String yaml(String from, String into, String more) {
        return "from: {connection: files, path: '%s', %s}\ninto: {connection: outside, table: '@.t', %s}\ninterval: 1d\n%s"
                .formatted(bucket.path(), from, into, more);
    }

    void execute(String... statements) {
        Stream.of(statements).map(load::named).forEach(clickHouse::execute);
    }

    /** Each row as its values with bars between them. */
    List<String> rows(String query) {
        return clickHouse.query(load.named(query)).stream()
                .map(row -> String.join("|", row))
                .toList();
    }

    String targetId() {
        return rows("SELECT uuid FROM system.tables WHERE database = '%s' AND name = 't'".formatted(load.name()))
                .getFirst();
    }

    List<String> tables() {
        return rows("SHOW TABLES FROM " + load.name());
    }

    @Override
    public void close() {
        load.close();
    }
}
