package io.tarn.gateway.alert;

import io.tarn.common.bus.Nothing;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.ext.mail.LoginOption;
import io.vertx.ext.mail.MailClient;
import io.vertx.ext.mail.MailConfig;
import io.vertx.ext.mail.MailMessage;
import io.vertx.ext.mail.StartTLSOptions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Takes a notice to a mail server or a webhook, and waits until it is accepted. */
final class Courier {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Vertx vertx;

    Courier(Vertx vertx) {
        this.vertx = vertx;
    }

    void deliver(AlertSpec alert, Notice notice) {
        Future.succeededFuture(alert)
                .<Nothing>compose(to -> switch (to) {
                    case AlertSpec.Email email -> mail(email, notice);
                    case AlertSpec.Webhook webhook -> call(webhook, notice);
                })
                .recover(failure -> Future.failedFuture(new TarnException(
                        ErrorCode.NOT_DELIVERED,
                        "%s did not take the alert (%s). Check that server, and the alert's definition."
                                .formatted(
                                        alert.target(),
                                        failure instanceof TimeoutException
                                                ? "no answer in time"
                                                : failure.getMessage()))))
                .await();
    }

    private Future<Nothing> mail(AlertSpec.Email email, Notice notice) {
        // The client checks the server's name only if it is not told how to: naming an algorithm turns the check off.
        var config = new MailConfig(email.host(), email.port())
                .setSsl(email.tls() == AlertSpec.Tls.IMPLICIT)
                .setStarttls(
                        email.tls() == AlertSpec.Tls.STARTTLS ? StartTLSOptions.REQUIRED : StartTLSOptions.DISABLED)
                .setKeepAlive(false)
                .setIdleTimeout((int) PATIENCE.toSeconds());
        if (email.tlsCa() != null) {
            config.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(email.tlsCa())));
        }
        if (email.user() != null && email.password() != null) {
            config.setLogin(LoginOption.REQUIRED)
                    .setUsername(email.user())
                    .setPassword(email.password().clearText());
        }
        var message = new MailMessage()
                .setFrom(email.from())
                .setTo(email.to())
                .setSubject("[Tarn] %s: %s"
                        .formatted(notice.subject(), Json.MAPPER.convertValue(notice.event(), String.class)))
                .setText("%s\n\nSeen at %s.\n".formatted(notice.text(), notice.at()));
        var client = MailClient.create(vertx, config);
        return inTime(client.sendMail(message)).onComplete(_ -> client.close());
    }

    /** Follows no redirect, and reads nothing of the reply but its status. */
    private Future<Nothing> call(AlertSpec.Webhook webhook, Notice notice) {
        var body = Json.write(notice);
        var request = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setAbsoluteURI(webhook.uri().toASCIIString())
                .putHeader("Content-Type", "application/json");
        var secret = webhook.secret();
        if (secret != null && !secret.clearText().isEmpty()) {
            request.putHeader(
                    "X-Tarn-Signature", "sha256=" + secret.derive(body).clearText());
        }
        var client = vertx.createHttpClient(new HttpClientOptions().setKeepAlive(false));
        return inTime(client.request(request)
                        .compose(opened -> opened.send(body))
                        .map(HttpClientResponse::statusCode)
                        .compose(status -> status / 100 == 2
                                ? Future.succeededFuture(status)
                                : Future.failedFuture("HTTP status " + status)))
                .onComplete(_ -> client.close());
    }

    private static Future<Nothing> inTime(Future<?> sent) {
        return sent.timeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).map(Nothing.NOTHING);
    }
}
