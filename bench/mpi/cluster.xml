<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 machines of one core, on a full fat tree of two levels. Each link has 100 Gb/s each way, and takes 0.5 us. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-511" speed="1Gf" bw="100Gbps" lat="0.5us"
           topology="FAT_TREE" topo_parameters="2;16,32;1,16;1,1" sharing_policy="SPLITDUPLEX"/>
</platform>
