# ssh is a destination as ssh takes it. listen is the address that the site is served on.
machines:
  web1: {ssh: deploy@web1.example.com, listen: "web1.example.com:8080"}
  web2: {ssh: deploy@web2.example.com, listen: "web2.example.com:8080"}
  web3: {ssh: deploy@web3.example.com, listen: "web3.example.com:8080"}
