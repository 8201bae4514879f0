"""Builds a road map and a social graph, and measures them."""

import networkx as nx

roads = nx.grid_2d_graph(60, 60)
for (a, b), (c, d), road in roads.edges(data=True):
    road["weight"] = (a * 7 + b * 13 + c + d) % 10 + 1
print(sum(nx.dijkstra_path_length(roads, (0, n), (59, 59 - n)) for n in range(0, 60, 5)))
print(nx.minimum_spanning_tree(roads).size(weight="weight"))
people = nx.barabasi_albert_graph(350, 3, seed=1)
print(round(max(nx.betweenness_centrality(people).values()), 6), round(nx.average_clustering(people), 6))
print(len(nx.community.greedy_modularity_communities(people)), nx.maximum_flow_value(roads, (0, 0), (59, 59), "weight"))
