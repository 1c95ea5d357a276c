package io.tarn.cli.log;

import ch.qos.logback.classic.PatternLayout;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import io.tarn.common.json.Json;
import java.util.Locale;

/** Writes log lines by the pattern, or each as one JSON object. */
public final class LineLayout extends PatternLayout {
    private boolean json;

    public void setFormat(String format) {
        json = format.equals("json");
        if (!format.matches("json|text|")) {
            addError("TARN_LOG_FORMAT is '%s'. Use text or json.".formatted(format));
        }
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        if (!json) {
            return super.doLayout(event);
        }
        var line = Json.MAPPER
                .createObjectNode()
                .put("time", event.getInstant().toString())
                .put("level", event.getLevel().toString().toLowerCase(Locale.ROOT))
                .put("logger", event.getLoggerName())
                .put("message", event.getFormattedMessage());
        event.getMDCPropertyMap().forEach((key, value) -> {
            if (value != null) {
                line.put(key, value);
            }
        });
        if (event.getThrowableProxy() != null) {
            line.put("exception", ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
        return line + "\n";
    }
}
