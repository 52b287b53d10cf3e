from beltline.infra.service import free_ports


def test_ports_that_nobody_has_bound_yet_are_not_offered_twice():
    ports = [port for _ in range(500) for port in free_ports(2)]
    assert len(set(ports)) == 1000
