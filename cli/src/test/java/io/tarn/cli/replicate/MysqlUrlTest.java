package io.tarn.cli.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.definition.Secret;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlUrlTest {
    @Test
    void portAndPasswordMayBeLeftOut() {
        assertThat(MysqlUrl.parse("mysql://ada@db_1/shop")).isEqualTo(new MysqlUrl("ada", null, "db_1", 3306, "shop"));
    }

    @Test
    void symbolsArriveAsTheyWereMeant() {
        MysqlUrl url = MysqlUrl.parse("mysql://a%40b:p@s+s%2F@[::1]:3307/2024%20shop");
        assertThat(url).isEqualTo(new MysqlUrl("a@b", new Secret("p@s+s/"), "::1", 3307, "2024 shop"));
        assertThat(url.plainName()).isEqualTo("db_2024_shop");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mysql://u:hunter2@h",
                "postgres://u:hunter2@h/d",
                "mysql://h/d",
                "mysql://u:hunter2%@h/d",
                "mysql://u:hunter2@h/d?ssl=1"
            })
    void aFaultIsRefusedWithoutThePassword(String url) {
        assertThatThrownBy(() -> MysqlUrl.parse(url))
                .hasMessageContaining("mysql://user@host")
                .hasMessageNotContaining("hunter2");
    }
}
