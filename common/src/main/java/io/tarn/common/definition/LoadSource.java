package io.tarn.common.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarn.common.problem.TarnException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a load's records come from: a {@code path} in S3, a Kafka {@code topic} or an Iceberg {@code table}.
 *
 * @param connection null only where the request's path names it
 * @param columns ClickHouse types for fields whose inferred type does not suit
 * @param include a glob that the part of a key after the path must match
 * @param skipLines those above the header
 * @param offsets by partition, the first message to load
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record LoadSource(
        @Nullable String connection,
        @Nullable String path,
        @Nullable String topic,
        @Nullable String table,
        @Nullable Format format,
        Map<String, String> columns,
        @Nullable String include,
        @Nullable String encoding,
        @Nullable String delimiter,
        @Nullable Boolean header,
        @Nullable Integer skipLines,
        @Nullable Boolean allowMissingColumns,
        Map<String, Long> offsets,
        @Nullable Boolean skipTombstones,
        @Nullable String snapshot,
        @Nullable String asOf) {
    public enum Kind {
        S3,
        KAFKA,
        ICEBERG
    }

    public enum Format {
        @JsonAlias("ndjson")
        JSONL,
        JSON,
        CSV,
        TSV,
        PARQUET
    }

    public LoadSource {
        columns = Fields.map("columns", columns);
        offsets = Fields.map("offsets", offsets);
        if (Stream.of(path, topic, table).filter(Objects::nonNull).count() != 1) {
            throw TarnException.invalid("give one of 'path' for S3, 'topic' for Kafka and 'table' for Iceberg.");
        }
        if (path != null) {
            Fields.required("format", format == null ? null : format.name());
            S3Path.parse(path);
        }
        if (topic != null) {
            format = requireNonNullElse(format, Format.JSON);
            if (!topic.matches("[\\w.-]{1,249}") || (format != Format.JSON && format != Format.JSONL)) {
                throw TarnException.invalid(
                        "Tarn loads topics whose names have letters, digits, '.', '_' and '-', in the format json. Correct 'topic' or 'format'.");
            }
        }
        if (table != null && !table.matches(".+\\..+")) {
            throw TarnException.invalid("'%.200s' is not an Iceberg table. Write namespace.table.".formatted(table));
        }
        boolean delimited = format == Format.CSV || format == Format.TSV;
        boolean text = table == null && format != Format.PARQUET;
        only(table == null, "format", "S3 and Kafka", format);
        only(text, "columns", "text formats. Convert the column in 'sql'", columns.isEmpty() ? null : columns);
        only(path != null, "include", "S3", include);
        only(path != null && text, "encoding", "text files in S3", encoding);
        only(delimited, "delimiter, header or skip_lines", "csv and tsv", delimiter, header, skipLines);
        only(delimited, "allow_missing_columns", "csv and tsv", allowMissingColumns);
        only(topic != null, "offsets or skip_tombstones", "Kafka", offsets.isEmpty() ? null : offsets, skipTombstones);
        only(table != null, "snapshot or as_of", "Iceberg", snapshot, asOf);
        if (encoding != null && !(encoding.matches("\\w[\\w.:+-]*") && Charset.isSupported(encoding))) {
            throw TarnException.invalid(
                    "the encoding '%.40s' is unknown. Write one like UTF-16 or windows-1252.".formatted(encoding));
        }
        if (delimiter != null && !delimiter.matches("[\\p{Punct}\t \1&&[^\"]]")) {
            throw TarnException.invalid("the field 'delimiter' must be one character, such as ';'. Correct it.");
        }
        if (Boolean.FALSE.equals(header) && columns.isEmpty()) {
            throw TarnException.invalid("files without a header need 'columns'. List all, in the files' order.");
        }
        if (skipLines != null) {
            Fields.between("skip_lines", skipLines, 0, 1_000);
        }
        if (offsets.entrySet().stream()
                .anyMatch(start -> !start.getKey().matches("0|[1-9]\\d{0,6}") || start.getValue() < 0)) {
            throw TarnException.invalid("the field 'offsets' does not fit. Write it like {0: 1500, 1: 1498}.");
        }
        if (asOf != null && (snapshot != null || Times.parse(asOf).isEmpty())) {
            throw TarnException.invalid("give either 'snapshot', or a time in 'as_of'. " + Times.FORMS);
        }
    }

    public Kind kind() {
        return path != null ? Kind.S3 : topic != null ? Kind.KAFKA : Kind.ICEBERG;
    }

    /** The path, topic or table. */
    public String address() {
        return requireNonNull(path != null ? path : topic != null ? topic : table);
    }

    public boolean isDelimited() {
        return format == Format.CSV || format == Format.TSV;
    }

    public boolean isAtOneVersion() {
        return snapshot != null || asOf != null;
    }

    private static void only(boolean allowed, String fields, String purpose, @Nullable Object... values) {
        if (!allowed && Stream.of(values).anyMatch(Objects::nonNull)) {
            throw TarnException.invalid("leave out %s, which is only for %s.".formatted(fields, purpose));
        }
    }
}
