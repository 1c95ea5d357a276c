package io.tarn.common.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.OutsideFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** A catalog that is only files: each folder with metadata files in {@code metadata/} is a table. */
record MetadataFolders(String root, OutsideFiles files) implements Client {
    private static final String METADATA = "metadata";
    private static final String HINT = "version-hint.text";
    private static final int DEEPEST_NAMESPACE = 4;
    private static final Pattern VERSION = Pattern.compile("v?(\\d{1,18})(-[^/]*)?(\\.gz)?\\.metadata\\.json(\\.gz)?");

    @Override
    public List<Namespace> namespacesIn(Namespace parent) {
        if (parent.length() == DEEPEST_NAMESPACE) {
            return List.of();
        }
        return foldersIn(parent, false).stream()
                .map(name -> Namespace.of(Stream.concat(Arrays.stream(parent.levels()), Stream.of(name))
                        .toArray(String[]::new)))
                .toList();
    }

    @Override
    public List<String> tablesIn(Namespace namespace) {
        return foldersIn(namespace, true);
    }

    @Override
    public Optional<OutsideTable> load(TableIdentifier table) {
        if (!isPlain(table.namespace()) || !isPlain(table.name())) {
            return Optional.empty();
        }
        var folder = "%s/%s/%s".formatted(folder(table.namespace()), table.name(), METADATA);
        return hinted(folder)
                .or(() -> highest(folder))
                .map(file -> new OutsideTable(table, new StaticTableOperations(folder + "/" + file, files)));
    }

    @Override
    public void close() {}

    /** The hint is written after the commit, so it may lag. */
    private Optional<String> hinted(String folder) {
        var hint = files.newInputFile(folder + "/" + HINT);
        if (!hint.exists()) {
            return Optional.empty();
        }
        try (var text = hint.newStream()) {
            var version = new String(text.readNBytes(20), UTF_8).strip();
            if (!version.matches("\\d{1,18}")) {
                return Optional.empty();
            }
            return Stream.iterate(Long.parseLong(version), number -> number + 1)
                    .map(number -> Stream.of("v%d.metadata.json", "v%d.gz.metadata.json")
                            .map(name -> name.formatted(number))
                            .filter(name ->
                                    files.newInputFile(folder + "/" + name).exists())
                            .findFirst())
                    .takeWhile(Optional::isPresent)
                    .flatMap(Optional::stream)
                    .reduce((_, later) -> later);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Optional<String> highest(String folder) {
        var byVersion = new TreeMap<Long, List<String>>();
        files.namesIn(folder).stream()
                .map(VERSION::matcher)
                .filter(Matcher::matches)
                .forEach(file -> byVersion
                        .computeIfAbsent(Long.parseLong(file.group(1)), _ -> new ArrayList<>())
                        .add(file.group()));
        var newest =
                byVersion.isEmpty() ? List.<String>of() : byVersion.lastEntry().getValue();
        if (newest.size() > 1) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "%s has several newest metadata files, %s, and only the catalog that wrote them knows which counts. Connect to that catalog."
                            .formatted(folder, newest));
        }
        return newest.stream().findFirst();
    }

    private List<String> foldersIn(Namespace namespace, boolean tables) {
        if (!isPlain(namespace)) {
            return List.of();
        }
        var parent = folder(namespace);
        return files.namesIn(parent).stream()
                .filter(name -> name.endsWith("/"))
                .map(name -> name.substring(0, name.length() - 1))
                .filter(name -> isPlain(name) && isTable(parent + "/" + name) == tables)
                .toList();
    }

    private boolean isTable(String folder) {
        return files.namesIn(folder).contains(METADATA + "/");
    }

    private String folder(Namespace namespace) {
        return Stream.concat(Stream.of(root), Arrays.stream(namespace.levels())).collect(joining("/"));
    }

    private static boolean isPlain(Namespace namespace) {
        return Arrays.stream(namespace.levels()).allMatch(MetadataFolders::isPlain);
    }

    /** No name leads out of the warehouse. */
    private static boolean isPlain(String name) {
        return name.matches("[^./][^/]*");
    }
}
