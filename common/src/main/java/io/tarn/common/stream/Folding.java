package io.tarn.common.stream;

import io.tarn.common.batch.BytesVector;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/**
 * Maps text to bytes that are equal whenever a collation calls the texts equal. They may be equal for other texts too.
 *
 * @param collation names this folding: the same name always means the same weights
 * @param weights by code point; the last one stands for all higher code points
 */
public record Folding(String collation, BytesVector weights) {
    public byte[] fold(String text) {
        var folded = new ByteArrayOutputStream();
        int last = weights.size() - 1;
        text.codePoints()
                .map(point -> Math.min(point, last))
                .filter(point -> !weighsAsSpace(point))
                .forEach(point -> folded.write(weights.bytes(), weights.start(point), weights.length(point)));
        return folded.toByteArray();
    }

    // Leaving out every space covers collations that ignore trailing ones.
    private boolean weighsAsSpace(int point) {
        var all = weights.bytes();
        int start = weights.start(point);
        int space = weights.start(' ');
        return Arrays.equals(all, start, start + weights.length(point), all, space, space + weights.length(' '));
    }
}
