package io.tarn.common.cluster;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The JVM uses the processor's AES instructions only after thousands of calls. Many tiny records get it there for a
 * third of what the first large batches would cost.
 */
final class CipherWarmUp {
    private static final int RECORDS = 20_000;
    private static final int RECORD_BYTES = 64;
    private static final int TAG_BYTES = 16;

    private CipherWarmUp() {}

    static void run() {
        try {
            var cipher = Cipher.getInstance("AES/GCM/NoPadding");
            var key = new SecretKeySpec(new byte[16], "AES");
            var nonce = ByteBuffer.allocate(12);
            var text = ByteBuffer.allocate(RECORD_BYTES + TAG_BYTES);
            for (int record = 0; record < RECORDS; record++) {
                var parameters = new GCMParameterSpec(
                        TAG_BYTES * Byte.SIZE, nonce.putInt(0, record).array());
                cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
                cipher.doFinal(text.slice(0, RECORD_BYTES), text.clear());
                cipher.init(Cipher.DECRYPT_MODE, key, parameters);
                cipher.doFinal(text.clear().duplicate(), text);
                text.clear();
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
