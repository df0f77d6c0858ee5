conda 'moto=5.1'
