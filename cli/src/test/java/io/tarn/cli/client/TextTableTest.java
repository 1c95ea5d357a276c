package io.tarn.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TextTableTest {
    @Test
    void wideCharactersKeepColumnsInLine() {
        assertThat(TextTable.of(List.of("table", "rows"), List.of(List.of("予約", "3")))
                        .lines())
                .containsExactly("table  rows", "予約   3");
    }

    @Test
    void controlCharactersCannotReachTheTerminal() {
        assertThat(TextTable.of(List.of("a", "b"), List.of(List.of("x\ny\033[2J", "1")))
                        .lines())
                .containsExactly("a            b", "x\\ny\\x1b[2J  1");
    }
}
