package io.tarn.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.access.Credentials;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Stretches passwords with PBKDF2, one at a time, so that a flood of logins takes no more than one core. */
final class Passwords {
    private static final int SHORTEST = 12;
    private static final int LONGEST = 256;
    private static final int ROUNDS = 600_000;
    private static final int MOST_WAITING = 32;
    private static final ExecutorService STRETCHER = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MOST_WAITING),
            Thread.ofPlatform().daemon().name("passwords").factory());

    /** Matches no password, but takes as long to try as a real one. */
    static final String NONE = ROUNDS + ":none:none";

    private Passwords() {}

    /** @return {@code rounds:salt:hash} */
    static String hash(Secret password) {
        int length = password.clearText().codePointCount(0, password.clearText().length());
        if (length < SHORTEST || length > LONGEST) {
            throw TarnException.invalid(
                    "the password is too short or too long. Use %d to %d characters.".formatted(SHORTEST, LONGEST));
        }
        return stretch(password, ROUNDS, Credentials.random());
    }

    static boolean matches(Secret password, String hash) {
        var parts = hash.split(":", 3);
        return MessageDigest.isEqual(
                stretch(password, Integer.parseInt(parts[0]), parts[1]).getBytes(UTF_8), hash.getBytes(UTF_8));
    }

    private static String stretch(Secret password, int rounds, String salt) {
        try {
            return CompletableFuture.supplyAsync(
                            () -> rounds + ":" + salt + ":" + pbkdf2(password, rounds, salt), STRETCHER)
                    .join();
        } catch (RejectedExecutionException _) {
            throw new TarnException(ErrorCode.TOO_MANY_REQUESTS, "too many logins are under way. Try again shortly.");
        }
    }

    private static String pbkdf2(Secret password, int rounds, String salt) {
        try {
            var key = new PBEKeySpec(password.clearText().toCharArray(), salt.getBytes(UTF_8), rounds, 256);
            return HexFormat.of()
                    .formatHex(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(key)
                            .getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
