package io.tarn.common.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Encrypts secrets with AES-GCM, under keys that PostgreSQL never sees. The first key encrypts, and any may decrypt. */
public final class SecretCipher {
    private static final String VARIABLE = "TARN_SECRET_KEY";
    private static final String FILE = "secret-key";
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Null if the keys come from the environment. */
    private final @Nullable Path file;

    private volatile List<SecretKeySpec> keys;

    private SecretCipher(@Nullable Path file, List<SecretKeySpec> keys) {
        this.file = file;
        this.keys = keys;
    }

    /** Takes the keys from the environment, else from a file in the home folder, which it makes if need be. */
    public static SecretCipher open(Path home) {
        var given = requireNonNullElse(System.getenv(VARIABLE), "");
        if (!given.isBlank()) {
            return new SecretCipher(null, parse(VARIABLE, given));
        }
        var file = home.resolve(FILE);
        if (Files.notExists(file)) {
            write(file, newKey());
        }
        return new SecretCipher(file, parse(file.toString(), read(file)));
    }

    /** Fails where {@link #open} would make a new key. */
    static SecretCipher openExisting(Path home) {
        if (requireNonNullElse(System.getenv(VARIABLE), "").isBlank() && Files.notExists(home.resolve(FILE))) {
            throw TarnException.invalid(
                    "%s is unset, and %s has no %s. Set it as for the server.".formatted(VARIABLE, home, FILE));
        }
        return open(home);
    }

    /** Puts a new key first, unless the user gives the keys. The old ones stay, for the backups made with them. */
    synchronized void renew() {
        if (file != null) {
            write(file, newKey() + "\n" + read(file), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    public String encrypt(Secret secret) {
        try {
            var nonce = random(NONCE_BYTES);
            var sealed = cipher(Cipher.ENCRYPT_MODE, currentKeys().getFirst(), nonce)
                    .doFinal(secret.clearText().getBytes(UTF_8));
            return Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(NONCE_BYTES + sealed.length)
                            .put(nonce)
                            .put(sealed)
                            .array());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    Secret decrypt(String encrypted) {
        return tryToDecrypt(encrypted)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.CONFLICT,
                        "a stored secret was encrypted with another key. Restore %s or the file secret-key in TARN_HOME, or define the connection again with its secret."
                                .formatted(VARIABLE)));
    }

    /** Empty for any text that none of the keys has encrypted. */
    public Optional<Secret> tryToDecrypt(String text) {
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
        if (bytes.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            return Optional.empty();
        }
        return unseal(bytes, keys).or(() -> unseal(bytes, currentKeys()));
    }

    /** Another process that shares the file may have renewed it. */
    private List<SecretKeySpec> currentKeys() {
        if (file != null) {
            keys = parse(file.toString(), read(file));
        }
        return keys;
    }

    private static Optional<Secret> unseal(byte[] bytes, List<SecretKeySpec> keys) {
        for (var key : keys) {
            try {
                var clear =
                        cipher(Cipher.DECRYPT_MODE, key, bytes).doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
                return Optional.of(new Secret(new String(clear, UTF_8)));
            } catch (GeneralSecurityException _) {
                // The next key may fit.
            }
        }
        return Optional.empty();
    }

    private static List<SecretKeySpec> parse(String origin, String text) {
        var keys = List.of(text.strip().split("[,\\s]+", -1));
        if (!keys.stream().allMatch(key -> key.matches("[A-Za-z0-9+/]{43}=?"))) {
            throw TarnException.invalid(
                    "%s is not 32 bytes in base64, or a list of such keys. Make a key with: openssl rand -base64 32"
                            .formatted(origin));
        }
        return keys.stream()
                .map(key -> new SecretKeySpec(Base64.getDecoder().decode(key), "AES"))
                .toList();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A temporary file has mode 600, and the move shows it whole or not at all. */
    private static void write(Path file, String keys, StandardCopyOption... options) {
        try {
            var draft =
                    Files.createTempFile(Files.createDirectories(requireNonNull(file.getParent())), "secret-key", null);
            try {
                Files.move(Files.writeString(draft, keys, StandardOpenOption.SYNC), file, options);
            } catch (FileAlreadyExistsException _) {
                Files.delete(draft);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Cipher cipher(int mode, SecretKeySpec key, byte[] startingWithNonce)
            throws GeneralSecurityException {
        var cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, startingWithNonce, 0, NONCE_BYTES));
        return cipher;
    }

    private static String newKey() {
        return Base64.getEncoder().encodeToString(random(KEY_BYTES));
    }

    private static byte[] random(int length) {
        var bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
