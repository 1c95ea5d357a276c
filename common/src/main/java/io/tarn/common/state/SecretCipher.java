package io.tarn.common.state;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts secrets with AES-GCM, under a key that PostgreSQL never sees. */
final class SecretCipher {
    private static final String VARIABLE = "TARN_SECRET_KEY";
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKeySpec key;

    private SecretCipher(String origin, String base64) {
        if (!base64.matches("[A-Za-z0-9+/]{43}=?")) {
            throw TarnException.invalid(
                    "%s is not 32 bytes in base64. Make a key with: openssl rand -base64 32".formatted(origin));
        }
        key = new SecretKeySpec(Base64.getDecoder().decode(base64), "AES");
    }

    /** Takes the key from the environment, else from a file in the home folder, which it makes if need be. */
    static SecretCipher open(Path home) {
        var given = requireNonNullElse(System.getenv(VARIABLE), "").strip();
        if (!given.isEmpty()) {
            return new SecretCipher(VARIABLE, given);
        }
        var file = home.resolve("secret-key");
        try {
            if (Files.notExists(file)) {
                createKey(Files.createDirectories(home), file);
            }
            return new SecretCipher(file.toString(), Files.readString(file).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A temporary file has mode 600, and the move shows it whole or not at all. */
    private static void createKey(Path home, Path file) throws IOException {
        var draft = Files.createTempFile(home, "secret-key", null);
        try {
            Files.write(draft, Base64.getEncoder().encode(random(KEY_BYTES)), StandardOpenOption.SYNC);
            Files.move(draft, file);
        } catch (FileAlreadyExistsException _) {
            Files.delete(draft);
        }
    }

    String encrypt(Secret secret) {
        try {
            var nonce = random(NONCE_BYTES);
            var sealed = cipher(Cipher.ENCRYPT_MODE, nonce)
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
        try {
            var bytes = Base64.getDecoder().decode(encrypted);
            var clear = cipher(Cipher.DECRYPT_MODE, bytes).doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
            return new Secret(new String(clear, UTF_8));
        } catch (GeneralSecurityException e) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "a stored secret was encrypted with another key. Restore %s or the file secret-key in TARN_HOME, or define the connection again with its secret."
                            .formatted(VARIABLE),
                    e);
        }
    }

    private Cipher cipher(int mode, byte[] startingWithNonce) throws GeneralSecurityException {
        var cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, startingWithNonce, 0, NONCE_BYTES));
        return cipher;
    }

    private static byte[] random(int length) {
        var bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
