package io.tarn.common.state;

import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Encrypts every stored secret again, with the newest key. */
public final class KeyRotation {
    /** Secrets are told from other text by the fact that they decrypt, so any kind of definition is covered. */
    private static final Pattern BASE64_STRING = Pattern.compile("(?<=\")[A-Za-z0-9+/=]{40,}+(?=\")");

    private final Database database;
    private final SecretCipher cipher;
    private int secrets;

    private KeyRotation(Database database, SecretCipher cipher) {
        this.database = database;
        this.cipher = cipher;
    }

    /** @return how many secrets there are */
    public static int run(Database database, Path home) {
        return new KeyRotation(database, SecretCipher.open(home)).rotate();
    }

    private int rotate() {
        cipher.renew();
        return database.transaction(sql -> {
            for (var row : sql.query("SELECT kind, name, spec FROM definitions ORDER BY kind, name FOR UPDATE")) {
                sql.update(
                        "UPDATE definitions SET spec = $3 WHERE kind = $1 AND name = $2 AND spec <> $3",
                        row.getString(0),
                        row.getString(1),
                        BASE64_STRING.matcher(row.getString(2)).replaceAll(this::renewed));
            }
            return secrets;
        });
    }

    private String renewed(MatchResult text) {
        var secret = cipher.tryToDecrypt(text.group());
        if (secret.isEmpty()) {
            return text.group();
        }
        secrets++;
        return cipher.encrypt(secret.get());
    }
}
