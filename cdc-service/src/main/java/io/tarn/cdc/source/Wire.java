package io.tarn.cdc.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.problem.TarnException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection for bulk data, whose rows and events are handed over as the bytes that MySQL sent. Decoding those
 * straight into batches is faster than a client's row objects, and alters no value.
 */
public final class Wire implements AutoCloseable {
    private static final int QUERY = 0x03;
    private static final int PREPARE = 0x16;
    private static final int EXECUTE = 0x17;
    private static final int CLOSE_STATEMENT = 0x19;
    private static final int OK = 0x00;
    private static final int END = 0xFE;
    private static final int ERROR = 0xFF;
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(15);

    private final ConnectionSpec.Mysql spec;
    private final Socket socket = new Socket();
    private final PacketChannel channel;
    private final Packets packets;
    private final ByteCursor packet = new ByteCursor(new byte[0], 0, 0);

    Wire(ConnectionSpec.Mysql spec, @Nullable Encryption encryption) {
        this.spec = spec;
        try {
            socket.connect(new InetSocketAddress(spec.host(), spec.port()), (int) Source.LOGIN_TIMEOUT.toMillis());
            socket.setSoTimeout((int) Source.LOGIN_TIMEOUT.toMillis());
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            channel = new PacketChannel(socket);
            packets = new Packets(logIn(channel, encryption).getInputStream());
            socket.setSoTimeout((int) LONGEST_SILENCE.toMillis());
        } catch (IOException e) {
            close();
            throw SourceFailure.explain(spec, e);
        }
        // The server must wait for as long as a slow lake holds this reader back.
        execute("SET NAMES utf8mb4, net_write_timeout = 86400, wait_timeout = 86400");
    }

    /** Runs a statement for its effect, and drops any rows. */
    public void execute(String sql) {
        send(() -> command(QUERY, sql.getBytes(UTF_8)));
        if (read() != OK) {
            skipToEnd();
            skipToEnd();
        }
    }

    /**
     * Hands over each row in the binary protocol, from its null bitmap on.
     *
     * @param begun runs before the first row, once the server is executing the query
     */
    public void select(String sql, Runnable begun, Consumer<ByteCursor> rows) {
        send(() -> command(PREPARE, sql.getBytes(UTF_8)));
        read();
        var statement = packet.copy(Integer.BYTES);
        skipToEnd();
        var onceWithoutCursor = ByteBuffer.allocate(9).put(statement).put(new byte[] {0, 1, 0, 0, 0});
        send(() -> command(EXECUTE, onceWithoutCursor.array()));
        skipToEnd();
        begun.run();
        while (read() == OK) {
            rows.accept(packet);
        }
        send(() -> command(CLOSE_STATEMENT, statement));
    }

    /** Asks for the binlog. From then on {@link #poll} waits no longer than {@code patience}. */
    public void subscribe(Command dump, Duration patience) {
        send(dump);
        try {
            socket.setSoTimeout((int) patience.toMillis());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The next event of the binlog, valid until the next call, or null if none has come. */
    public @Nullable ByteCursor poll() {
        try {
            if (receive() == END) {
                throw new EOFException("the server ended the binlog stream");
            }
            return packet;
        } catch (SocketTimeoutException _) {
            return null;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public TarnException failure(IOException cause) {
        return SourceFailure.explain(spec, cause);
    }

    /** Any thread may call this, to end a read that waits. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Socket logIn(PacketChannel login, @Nullable Encryption encryption) throws IOException {
        var hello = login.read();
        if ((hello[0] & 0xFF) == ERROR) {
            throw refusal(Arrays.copyOfRange(hello, 1, hello.length));
        }
        var greeting = new GreetingPacket(hello);
        var secure = encryption == null ? null : encryption.wrap(socket);
        if (secure != null) {
            var request = new SSLRequestCommand();
            request.setCollation(greeting.getServerCollation());
            login.write(request);
            login.upgradeToSSL(_ -> secure, null);
        }
        new Authenticator(greeting, login, null, spec.user(), Source.password(spec)).authenticate();
        login.authenticationComplete();
        return secure == null ? socket : secure;
    }

    private void send(Command command) {
        try {
            channel.write(command);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void skipToEnd() {
        // A text row can start with the same byte, but is then longer.
        while (read() != END || packet.remaining() >= Long.BYTES) {
            packet.skip(packet.remaining());
        }
    }

    private int read() {
        try {
            return receive();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Reads a packet, and returns its first byte. */
    private int receive() throws IOException {
        packets.next(packet);
        int kind = packet.u8();
        if (kind == ERROR) {
            throw refusal(packet.copy(packet.remaining()));
        }
        return kind;
    }

    private static ServerException refusal(byte[] body) throws IOException {
        var error = new ErrorPacket(body);
        return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
    }

    private static byte[] command(int code, byte[] body) {
        return ByteBuffer.allocate(1 + body.length).put((byte) code).put(body).array();
    }
}
