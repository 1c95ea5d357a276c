package io.tarn.e2e.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A Maven project under {@code e2e} whose jars must stay off Tarn's class path. */
final class SideProject {
    private static final Map<String, String> BUILT = new ConcurrentHashMap<>();

    private SideProject() {}

    static String classPath(String name) {
        return BUILT.computeIfAbsent(name, _ -> build(Rig.PROJECT.resolve("e2e").resolve(name)));
    }

    private static String build(Path project) {
        Commands.maven(project, "compile");
        try {
            return project.resolve("target/classes") + ":"
                    + Files.readString(project.resolve("target/classpath")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
