import base64
import hashlib
import hmac

data = bytes(range(256)) * 2
for name in sorted(hashlib.algorithms_guaranteed):
    length = (200,) if name.startswith('shake') else ()
    whole, chain = hashlib.new(name), hashlib.md5()
    for size in 0, 1, 54, 1, 8, 48, 16, 8, 200:
        whole.update(data[:size])
        chain.update(whole.copy().digest(*length))
    print(name, whole.block_size, whole.digest_size, chain.hexdigest(), getattr(hashlib, name)(b'abc').hexdigest(*length)[:16])

for blake in hashlib.blake2b, hashlib.blake2s:
    print(blake(digest_size=9, key=b'k', salt=b's', person=b'p').hexdigest())
    print(blake(data, fanout=2, depth=3, leaf_size=4, node_offset=5, node_depth=1, inner_size=6, last_node=True).hexdigest())
print(hashlib.pbkdf2_hmac('sha1', b'secret', b'salt', 20, 45).hex())
print(hashlib.scrypt(b'secret', salt=b'salt', n=16, r=2, p=2, dklen=20).hex())
print(hmac.new(data, b'text', hashlib.sha256).hexdigest(), hmac.digest(b'key', b'text', 'md5').hex(), hmac.compare_digest('a', 'b'))
for attempt in lambda: hashlib.md5('text'), lambda: hashlib.new('nope'), lambda: hashlib.blake2s(key=data):
    try:
        attempt()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)

for name in 'b64', 'urlsafe_b64', 'b32', 'b16', 'b85', 'a85':
    encoded = getattr(base64, name + 'encode')(data[245:262])
    print(encoded, getattr(base64, name + 'decode')(encoded) == data[245:262])
