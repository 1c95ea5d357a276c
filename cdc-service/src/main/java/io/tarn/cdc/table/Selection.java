package io.tarn.cdc.table;

import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.type.Dialect;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.TableOptions;
import io.tarn.common.stream.TableName;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a job's definition says of a source table: whether it is copied, under which name, with which options. */
public final class Selection {
    private static final int LONGEST_NAME = 120;
    private static final Pattern SAFE_NAME = Pattern.compile("[A-Za-z0-9_]{1," + LONGEST_NAME + "}");
    // As gh-ost and pt-online-schema-change name their copies of a table.
    private static final Pattern SHADOW_TABLE = Pattern.compile("_+(.+?)(?:_\\d{14})?_(?:gho|del|new|old)");

    private final String job;
    private final JobSpec spec;
    private final Dialect dialect;
    private final List<Pattern> include;
    private final List<Pattern> exclude;

    public Selection(String job, JobSpec spec, Dialect dialect) {
        this.job = job;
        this.spec = spec;
        this.dialect = dialect;
        include = spec.include().stream().map(this::pattern).toList();
        exclude = spec.exclude().stream().map(this::pattern).toList();
    }

    public JobSpec spec() {
        return spec;
    }

    public List<String> databases() {
        return spec.allDatabases().stream().map(dialect::fold).toList();
    }

    public boolean selects(SourceName table) {
        return databases().contains(dialect.fold(table.database()))
                && (include.isEmpty() || matches(include, table))
                && !matches(exclude, table);
    }

    /** All tables of the job's databases, selected or not. */
    public List<SourceName> tablesIn(SchemaReader source) {
        return databases().stream()
                .flatMap(database -> source.tables(database).stream())
                .toList();
    }

    /** Equal for two definitions that select the same tables. */
    public int fingerprint() {
        return List.of(databases(), spec.include(), spec.exclude()).hashCode();
    }

    public Role role() {
        return spec.mode() == JobSpec.Mode.APPEND ? Role.HISTORY : Role.COPY;
    }

    /** The table's name in the job's status. */
    public String label(SourceName table) {
        return spec.database() == null || !dialect.fold(table.database()).equals(dialect.fold(spec.database()))
                ? table.toString()
                : table.table();
    }

    public boolean isNamed(SourceName table, String name) {
        return dialect.fold(name).equals(dialect.fold(table.table()))
                || dialect.fold(name).equals(dialect.fold(table.toString()));
    }

    public TableName lakeName(SourceName table, Role role) {
        if (role == Role.CASCADE_STATE) {
            return new TableName(safe("_tarn_" + job), safe(table.toString()));
        }
        return new TableName(
                safe(requireNonNullElse(spec.namespace(), job + "_" + table.database())), safe(table.table()));
    }

    /** @param earlier what the table had so far, which stays for as long as the job says the same */
    public Choices choices(SourceName table, @Nullable Choices earlier) {
        var entry = entry(table)
                .or(() -> Optional.ofNullable(earlier).map(Choices::entry))
                .orElse("");
        var declared = spec.tables().getOrDefault(entry, TableOptions.DEFAULTS);
        var retention =
                requireNonNullElse(declared.retention(), spec.retention()).duration();
        var effective = earlier != null && earlier.declared().equals(declared) ? earlier.effective() : declared;
        return new Choices(
                entry,
                declared,
                effective,
                retention,
                spec.writesDeletionVectors(),
                spec.mirror() != null,
                earlier == null ? List.of() : earlier.only());
    }

    private Optional<String> entry(SourceName table) {
        var shadow = SHADOW_TABLE.matcher(table.table());
        return exactEntry(table)
                .or(() -> shadow.matches()
                        ? exactEntry(new SourceName(table.database(), shadow.group(1)))
                        : Optional.empty());
    }

    private Optional<String> exactEntry(SourceName table) {
        return spec.tables().keySet().stream()
                .filter(name -> isNamed(table, name))
                .max(Comparator.comparingInt(String::length));
    }

    private static boolean matches(List<Pattern> patterns, SourceName table) {
        return patterns.stream()
                .anyMatch(pattern -> pattern.matcher(table.table()).matches()
                        || pattern.matcher(table.toString()).matches());
    }

    private Pattern pattern(String glob) {
        var literal = Pattern.quote(glob.replaceAll("\\*+", "*"));
        return Pattern.compile(
                literal.replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"),
                Pattern.DOTALL | (dialect.lowerCaseNames() ? Pattern.CASE_INSENSITIVE : 0));
    }

    /** The hash keeps apart names that differ only in what is replaced. */
    private static String safe(String name) {
        if (SAFE_NAME.matcher(name).matches()) {
            return name;
        }
        var plain = name.substring(0, Math.min(name.length(), LONGEST_NAME - 9)).replaceAll("[^A-Za-z0-9_]", "_");
        return plain + "_" + HexFormat.of().toHexDigits(Hashing.murmur3_32().hashCharsToInt(name));
    }
}
