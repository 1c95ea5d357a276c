package io.tarn.common.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Secrets that Tarn makes up and hands out once. Only their digests are stored. */
public final class Credentials {
    private static final int BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    private Credentials() {}

    /** Safe in a URL, a cookie or a header. */
    public static String random() {
        var bytes = new byte[BYTES];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** Needs no salt or stretching, since {@link #random} cannot be guessed. It is not for passwords. */
    public static String digest(String secret) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
