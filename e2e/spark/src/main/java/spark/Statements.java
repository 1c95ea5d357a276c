package spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads lines of JSON: first Spark's settings, then one statement each. Answers a statement with its rows or its error. */
public final class Statements {
    private static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] arguments) throws IOException {
        var replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        var settings = new SparkConf();
        JSON.readTree(requests.readLine())
                .properties()
                .forEach(setting -> settings.set(setting.getKey(), setting.getValue().asText()));
        try (var spark = SparkSession.builder().config(settings).getOrCreate()) {
            for (String line; (line = requests.readLine()) != null; ) {
                replies.println(JSON.writeValueAsString(answer(spark, JSON.readValue(line, String.class))));
            }
        }
    }

    private static Map<String, ?> answer(SparkSession spark, String statement) {
        try {
            return Map.of("rows", spark.sql(statement).collectAsList().stream().map(Statements::texts).toList());
        } catch (Exception e) {
            e.printStackTrace();
            return Map.of("error", e.toString());
        }
    }

    private static List<String> texts(Row row) {
        var texts = new ArrayList<String>();
        for (int column = 0; column < row.length(); column++) {
            texts.add(Objects.toString(row.get(column), null));
        }
        return texts;
    }
}
