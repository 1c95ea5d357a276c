package io.tarn.e2e.rig;

import io.tarn.cli.clickhouse.EmbeddedClickHouse;
import io.tarn.cli.tool.Tool;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.query.clickhouse.ClickHouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A ClickHouse that is no Tarn's own, as a user's server would be. */
public final class OutsideClickHouse implements AutoCloseable {
    private final Path folder;
    private EmbeddedClickHouse engine;

    public OutsideClickHouse(Path folder) {
        this.folder = folder;
        engine = EmbeddedClickHouse.start(Tool.libchdb(), folder, null);
    }

    /** It keeps its data, port and passwords. */
    public void restart() {
        engine.close();
        engine = EmbeddedClickHouse.start(Tool.libchdb(), folder, null);
    }

    public ClickHouseSettings settings() {
        return engine.settings();
    }

    /** The body of {@code PUT /connections/NAME}. */
    public Map<String, Object> connectionDefinition() {
        return Map.of(
                "type", "clickhouse",
                "url", settings().url().toString(),
                "user", settings().user(),
                "password", settings().password().clearText());
    }

    public void execute(String... statements) {
        Stream.of(statements).forEach(new ClickHouse(settings())::execute);
    }

    /** Each row as its values' text, with {@code NULL} for null. */
    public List<List<String>> query(String sql) {
        return new ClickHouse(settings())
                .rows(sql).stream()
                        .map(row -> row.valueStream()
                                .map(value -> value.isNull()
                                        ? "NULL"
                                        : value.isValueNode() ? value.asText() : value.toString())
                                .toList())
                        .toList();
    }

    /** The password of {@link EmbeddedClickHouse#BI_USER}, who may only read. */
    public String readerPassword() {
        try {
            return Files.readString(folder.resolve("bi-password")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        engine.close();
    }
}
