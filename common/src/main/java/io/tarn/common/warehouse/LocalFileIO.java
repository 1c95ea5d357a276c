package io.tarn.common.warehouse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Iceberg's files on local disk, without Hadoop. A prefix is always a folder. */
final class LocalFileIO implements DelegateFileIO {
    static LocalFileIO open(String location) {
        try {
            Files.createDirectories(LocalFile.path(location));
            return new LocalFileIO();
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "the warehouse %s cannot be created (%s). Choose a folder that Tarn may write to."
                            .formatted(location, e),
                    e);
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(LocalFile.path(location));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void deleteFiles(Iterable<String> locations) {
        locations.forEach(this::deleteFile);
    }

    @Override
    public Iterable<FileInfo> listPrefix(String folder) {
        var files = new ArrayList<FileInfo>();
        walk(
                folder,
                (file, attributes) -> files.add(new FileInfo(
                        "file://" + file,
                        attributes.size(),
                        attributes.lastModifiedTime().toMillis())),
                _ -> {});
        return files;
    }

    @Override
    public void deletePrefix(String folder) {
        walk(folder, (file, _) -> deleteFile(file.toString()), emptied -> deleteFile(emptied.toString()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    /** Passes over files that are deleted while it walks. */
    private static void walk(String folder, BiConsumer<Path, BasicFileAttributes> onFile, Consumer<Path> afterFolder) {
        try {
            Files.walkFileTree(LocalFile.path(folder), new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    onFile.accept(file, attributes);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                    return failure instanceof NoSuchFileException
                            ? FileVisitResult.CONTINUE
                            : super.visitFileFailed(file, failure);
                }

                @Override
                public FileVisitResult postVisitDirectory(Path visited, IOException failure) throws IOException {
                    afterFolder.accept(visited);
                    return super.postVisitDirectory(visited, failure);
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
