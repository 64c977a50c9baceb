import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node on loopback. It prints its two ports, and ends when its input does. */
public class MiniHdfs {
    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        settings.set("dfs.blocksize", "1m");
        settings.set("dfs.ls.limit", "10");
        settings.set("dfs.datanode.hostname", "127.0.0.1");
        settings.set("dfs.namenode.http-address", "127.0.0.1:0");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File(arguments[0])).build();
        cluster.waitActive();
        System.out.println(cluster.getNameNodePort() + " " + cluster.getNameNode().getHttpAddress().getPort());
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
