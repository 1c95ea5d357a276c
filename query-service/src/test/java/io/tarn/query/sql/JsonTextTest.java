package io.tarn.query.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonTextTest {
    @Test
    void lettersSplitBetweenReadsStayWholeAndOtherBytesAreEscaped() throws IOException {
        var text = "é😀".repeat(5_000);
        var source = new ByteArrayOutputStream();
        source.writeBytes(("[\"c\"]\n[\"String\"]\n[\"x" + text + "\"]\n\n[\"").getBytes(UTF_8));
        source.writeBytes(new byte[] {(byte) 0xC3, '"', ']', '\n'});
        var target = new ByteArrayOutputStream();

        JsonText.copyAsDocument(new ByteArrayInputStream(source.toByteArray()), List.of(), List.of(), target);

        assertThat(target.toString(UTF_8))
                .isEqualTo("{\"columns\":[{\"name\":\"c\",\"type\":\"String\"}],\"rows\":[[\"x" + text
                        + "\"],[\"\\udcc3\"]]}");
    }
}
