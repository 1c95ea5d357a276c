package io.tarn.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.serve.Environment;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Reads what a command is given: a file, or standard input for {@code -}. */
final class Input {
    static final String STANDARD = "-";

    private Input() {}

    static List<DefinitionFile.Definition> definitions(String file, Environment environment) {
        return DefinitionFile.read(
                file.equals(STANDARD) ? "the input" : file,
                new ByteArrayInputStream(bytes(file)),
                environment.variables());
    }

    /** The argument itself, unless it is {@code -}. */
    static String text(String argument) {
        return argument.equals(STANDARD) ? content(STANDARD) : argument;
    }

    static String content(String file) {
        return new String(bytes(file), UTF_8);
    }

    private static byte[] bytes(String file) {
        int most = 4 << 20;
        try (InputStream in = file.equals(STANDARD) ? System.in : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(most + 1);
            if (bytes.length > most) {
                throw new TarnException(ErrorCode.TOO_LARGE, "%s has over 4 MiB. Split it.".formatted(file));
            }
            return bytes;
        } catch (NoSuchFileException _) {
            throw TarnException.invalid("there is no file " + file + ". Check its path.");
        } catch (IOException e) {
            throw TarnException.invalid("cannot read %s: %s".formatted(file, e));
        }
    }
}
