package io.tarn.common.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Text that must not be shown. It prints and serializes as a mask. */
public record Secret(String clearText) {
    public static final String MASK = "********";

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Secret {}

    /** Another secret that only the holder of this one can work out, and that does not reveal it. */
    public Secret derive(String purpose) {
        try {
            var mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(clearText.getBytes(UTF_8), mac.getAlgorithm()));
            return new Secret(HexFormat.of().formatHex(mac.doFinal(purpose.getBytes(UTF_8))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The time it takes says nothing about the secret. */
    public boolean matches(String guess) {
        return MessageDigest.isEqual(guess.getBytes(UTF_8), clearText.getBytes(UTF_8));
    }

    @JsonValue
    @Override
    public String toString() {
        return MASK;
    }
}
