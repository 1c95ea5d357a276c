package io.tarn.common.state;

import io.tarn.common.definition.Secret;
import java.nio.file.Path;

/** Lets a backup tell whether a key is the one that its secrets need, without holding the key. */
public final class KeyProof {
    private KeyProof() {}

    public static String make(Path home) {
        return SecretCipher.openExisting(home).encrypt(new Secret(""));
    }

    public static boolean fits(Path home, String proof) {
        return SecretCipher.open(home).tryToDecrypt(proof).isPresent();
    }
}
