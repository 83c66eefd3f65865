import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses segment.* for topics whose names begin with "managed", as some managed services do for all. */
public class NoSegmentSettings implements CreateTopicPolicy {
  public void configure(Map<String, ?> configs) {}

  public void close() {}

  public void validate(RequestMetadata request) {
    for (String name : request.configs().keySet())
      if (request.topic().startsWith("managed") && name.startsWith("segment."))
        throw new PolicyViolationException(name + " may not be set");
  }
}
